#include "models/fabric/cable_list.hpp"

#include <fmt/core.h>
#include <algorithm>

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/connected_components.hpp>

#include "models/fabric/wiring.hpp"

namespace flopcast::core {

CableList cable_list(const Machine& machine, const Topology& topology) {
  const SwitchNetwork& switches = topology.switches();
  const FabricSpec& fabric = machine.fabric;
  CableList list;
  for (int node = 0; node < topology.nodes(); ++node) list.devices.push_back({fmt::format("node{}", node), 0});
  for (int tier = 0; tier < count_of(switches.switches_per_tier()); ++tier) {
    for (int i = 0; i < switches.switches_per_tier()[tier]; ++i)
      list.devices.push_back({fmt::format("{}{}", tier_name(fabric.topology, tier), i), tier + 1});
  }
  const int nodes = topology.nodes();
  const Wiring wiring(switches, fabric.switch_ports, fabric.switch_model->links_per_cage(fabric.link_speed()));
  wiring.for_each(nodes, topology.nics_per_node(), [&](const Wire& wire) {
    const bool of_node = wire.tier == 0;
    const auto link = [&](bool outward) {
      return of_node ? topology.nic_link(wire.from, wire.from_port, outward)
                     : topology.switch_link({wire.uplink, outward});
    };
    list.cables.push_back({wire.from + (of_node ? 0 : nodes), wire.from_port, wire.to + nodes, wire.to_port, wire.tier,
                           of_node ? topology.speed_of(link(true)) : topology.speed_of(wire.uplink), link(true),
                           link(false)});
  });
  return list;
}

int nodes_cut_off(const CableList& list) {
  boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS> graph(list.devices.size());
  for (const Cable& cable : list.cables) {
    if (cable.speed > 0) boost::add_edge(cable.from, cable.to, graph);
  }
  std::vector<int> component(list.devices.size());
  std::vector<int> nodes(boost::connected_components(graph, component.data()));
  const auto all = static_cast<int>(std::ranges::count(list.devices, 0, &Device::tier));
  for (int node = 0; node < all; ++node) ++nodes[component[node]];
  return all - std::ranges::max(nodes);
}

}  // namespace flopcast::core
