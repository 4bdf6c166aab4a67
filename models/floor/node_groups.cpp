#include "models/floor/node_groups.hpp"

#include <fmt/core.h>

namespace flopcast::core {

std::vector<NodeGroups> node_groups(const Floor& floor) {
  const SwitchNetwork& switches = floor.topology.switches();
  const int per_domain = has_rack_domains(floor) ? floor.machine.scale_up_domain / floor.machine.gpus_per_node : 1;
  NodeGroups below{"domain"};
  for (int node = 0; node < floor.nodes(); node += per_domain) below.first_nodes.push_back(node);
  below.first_nodes.push_back(floor.nodes());
  std::vector<NodeGroups> levels;
  if (per_domain > 1) levels.push_back(below);
  for (int level = 0; levels.empty() || below.count() > 1; ++level) {
    const auto block = [&](int node) {
      return level < count_of(switches.levels()) ? switches.block_of(switches.leaf_of(node, 0), level) : 0;
    };
    NodeGroups groups{level == 0 ? "leaf" : fmt::format("tier{}", level), {0}};
    for (int member = 1; member < below.count(); ++member) {
      const int node = below.first_nodes[member];
      if (block(node) != block(groups.first_nodes.back())) groups.first_nodes.push_back(node);
    }
    groups.first_nodes.push_back(floor.nodes());
    below = levels.emplace_back(std::move(groups));
  }
  return levels;
}

}  // namespace flopcast::core
