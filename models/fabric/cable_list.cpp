#include "models/fabric/cable_list.hpp"

#include <fmt/core.h>
#include <algorithm>

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/connected_components.hpp>

namespace flopcast::core {

CableList cable_list(const Machine& machine, const Topology& topology) {
  const SwitchNetwork& switches = topology.switches();
  CableList list;
  for (int node = 0; node < topology.nodes(); ++node) list.devices.push_back({fmt::format("node{}", node), 0});
  std::vector<int> first_of_tier;
  for (int tier = 0; tier < count_of(switches.switches_per_tier()); ++tier) {
    first_of_tier.push_back(count_of(list.devices));
    for (int i = 0; i < switches.switches_per_tier()[tier]; ++i)
      list.devices.push_back({fmt::format("{}{}", tier_name(machine.fabric, tier), i), tier + 1});
  }
  if (first_of_tier.empty()) return list;

  std::vector<int> ports_used(list.devices.size());
  const auto join = [&](int from, int to, int tier, double speed, LinkId outward, LinkId inward) {
    list.cables.push_back({from, ports_used[from]++, to, ports_used[to]++, tier, speed, outward, inward});
  };
  for (int node = 0; node < topology.nodes(); ++node) {
    for (int nic = 0; nic < topology.nics_per_node(); ++nic) {
      const LinkId outward = topology.nic_link(node, nic, true);
      join(node, first_of_tier[0] + switches.leaf_of(node, nic), 0,
           topology.capacity(outward) / machine.fabric.nic_speed, outward, topology.nic_link(node, nic, false));
    }
  }
  const auto device = [&](SwitchId id) { return first_of_tier[id.tier] + id.index; };
  switches.for_each_cable([&](Uplink uplink) {
    join(device(switches.near_end(uplink)), device(switches.far_end(uplink)), uplink.level + 1,
         topology.speed_of(uplink), topology.switch_link({uplink, true}), topology.switch_link({uplink, false}));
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
