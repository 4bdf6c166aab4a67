#include "engine/io/writers/fabric_exports.hpp"

#include <fmt/core.h>

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/graphml.hpp>
#include <locale>
#include <numeric>
#include <sstream>

namespace flopcast::core {
namespace {

struct CableAttributes {
  int from_port = 0, to_port = 0;
  double gbps = 0;
};
using Graph = boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS, Device, CableAttributes>;

Graph graph_of(const CableList& list, Bandwidth speed) {
  Graph graph;
  for (const Device& device : list.devices) boost::add_vertex(device, graph);
  for (const Cable& cable : list.cables)
    boost::add_edge(cable.from, cable.to, {cable.from_port, cable.to_port, cable.speed * speed / units::gbps}, graph);
  return graph;
}

std::string host_range(std::string_view prefix, int first, int last) {
  return first == last ? fmt::format("{}{}", prefix, first) : fmt::format("{}[{}-{}]", prefix, first, last);
}

}  // namespace

std::string cable_list_csv(const Machine& machine, const CableList& list) {
  std::string text = "from,from_port,to,to_port,speed_gbps,medium\n";
  for (const Cable& cable : list.cables) {
    text += fmt::format("{},{},{},{},{:g},\"{}\"\n", list.devices[cable.from].name, cable.from_port,
                        list.devices[cable.to].name, cable.to_port, machine.fabric.nic_speed / units::gbps,
                        name_of(reach_of(machine, cable.tier)));
  }
  return text;
}

std::string graphml(const Machine& machine, const CableList& list) {
  Graph graph = graph_of(list, machine.fabric.nic_speed);
  boost::dynamic_properties properties;
  properties.property("name", boost::get(&Device::name, graph));
  properties.property("tier", boost::get(&Device::tier, graph));
  properties.property("from_port", boost::get(&CableAttributes::from_port, graph));
  properties.property("to_port", boost::get(&CableAttributes::to_port, graph));
  properties.property("gbps", boost::get(&CableAttributes::gbps, graph));
  std::ostringstream text;
  text.imbue(std::locale::classic());
  boost::write_graphml(text, graph, properties, true);
  return text.str();
}

std::string graphviz_dot(const CableList& list) {
  std::string text = "graph fabric {\n  rankdir=BT;\n  node [shape=box];\n";
  for (const Device& device : list.devices) text += fmt::format("  {};\n", device.name);
  for (const Cable& cable : list.cables) {
    text += fmt::format("  {} -- {}{};\n", list.devices[cable.from].name, list.devices[cable.to].name,
                        cable.speed < 1 ? " [color=red]" : "");
  }
  return text + "}\n";
}

std::string slurm_topology(const Topology& topology) {
  const SwitchNetwork& switches = topology.switches();
  std::string text = "# TopologyPlugin=topology/tree\n", below = "node";
  // The first node under each member of the tier below.
  std::vector<int> members(topology.nodes());
  std::iota(members.begin(), members.end(), 0);
  for (int level = 0; level == 0 || members.size() > 1; ++level) {
    const auto block = [&](int node) {
      return level < count_of(switches.levels()) ? switches.block_of(switches.leaf_of(node, 0), level) : 0;
    };
    const std::string name = level == 0 ? "leaf" : fmt::format("tier{}-", level);
    std::vector<int> parents;
    for (int first = 0, last = 0; first < count_of(members); first = ++last) {
      while (last + 1 < count_of(members) && block(members[last + 1]) == block(members[first])) ++last;
      text += fmt::format("SwitchName={}{} {}={}\n", name, parents.size(), level == 0 ? "Nodes" : "Switches",
                          host_range(below, first, last));
      parents.push_back(members[first]);
    }
    members = std::move(parents);
    below = name;
  }
  return text;
}

}  // namespace flopcast::core
