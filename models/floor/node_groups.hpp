#pragma once
#include <string>
#include <vector>

#include "models/floor/floor.hpp"

namespace flopcast::core {

// Runs of nodes that are near each other, as a scheduler should know them.
struct NodeGroups {
  std::string name;              // of the level: "domain", "leaf", "tier1"
  std::vector<int> first_nodes;  // of each group, and then the number of nodes

  int count() const { return count_of(first_nodes) - 1; }
};

// From the narrowest level to one that has every node. Each group lies within one of the next level, so a scale-up
// domain that spans nodes stays whole, and goes with the leaves of its first node.
std::vector<NodeGroups> node_groups(const Floor& floor);

inline bool has_rack_domains(const Floor& floor) {
  return floor.machine.scale_up_domain > floor.machine.gpus_per_node && floor.nodes() > 1;
}

}  // namespace flopcast::core
