#include "engine/io/writers/fabric_exports.hpp"

#include <fmt/core.h>

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/graphml.hpp>
#include <locale>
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

// Graphviz reads a hyphen as part of an edge.
std::string dot_id(const std::string& name) { return name.find('-') == name.npos ? name : '"' + name + '"'; }

}  // namespace

std::string graphml(const Machine& machine, const CableList& list) {
  Graph graph = graph_of(list, machine.fabric.link_speed());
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
  for (const Device& device : list.devices) text += fmt::format("  {};\n", dot_id(device.name));
  for (const Cable& cable : list.cables) {
    text += fmt::format("  {} -- {}{};\n", dot_id(list.devices[cable.from].name), dot_id(list.devices[cable.to].name),
                        cable.speed < 1 ? " [color=red]" : "");
  }
  return text + "}\n";
}

}  // namespace flopcast::core
