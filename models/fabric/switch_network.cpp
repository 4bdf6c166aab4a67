#include "models/fabric/switch_network.hpp"

#include <algorithm>

namespace flopcast::core {

int SwitchNetwork::leaf_of(int node, int nic) const {
  const int first = node / nodes_per_pod_ * leaves_per_pod_, in_pod = node % nodes_per_pod_;
  return first +
         (by_rail_ ? in_pod / nics_per_leaf_ * nics_per_node_ + nic : (in_pod * nics_per_node_ + nic) / nics_per_leaf_);
}

int SwitchNetwork::first_sibling(int level, int block) const {
  if (level + 1 == count_of(levels_)) return 0;
  return block - block % (levels_[level + 1].leaves_per_block / levels_[level].leaves_per_block);
}

int SwitchNetwork::levels_apart(int leaf, int other) const {
  int level = 0;
  while (level < count_of(levels_) && block_of(leaf, level) != block_of(other, level)) ++level;
  return level;
}

int SwitchNetwork::place_nics(const TopologySpec& spec, int room, bool even) {
  by_rail_ = spec.rail_optimized;
  nics_per_node_ = spec.nics_per_node;
  nodes_per_pod_ = spec.nodes();
  if (spec.pod_gpus > 0) nodes_per_pod_ = std::min(nodes_per_pod_, ceil_div(spec.pod_gpus, spec.gpus_per_node));

  // A leaf takes one NIC of each node on a rail, and otherwise whole nodes if it can.
  const int nics_of_a_node = by_rail_ || room < nics_per_node_ ? 1 : nics_per_node_;
  const int to_place = by_rail_ ? nodes_per_pod_ : nodes_per_pod_ * nics_per_node_ / nics_of_a_node;
  int per_leaf = room / nics_of_a_node;
  if (even || nodes_per_pod_ < spec.nodes()) per_leaf = ceil_div(to_place, ceil_div(to_place, per_leaf));
  nics_per_leaf_ = per_leaf * nics_of_a_node;
  leaves_per_pod_ = ceil_div(to_place, per_leaf) * (by_rail_ ? nics_per_node_ : 1);
  leaves_ = leaf_of(spec.nodes() - 1, nics_per_node_ - 1) + 1;
  return nics_per_leaf_;
}

void SwitchNetwork::place_on_one_switch(const TopologySpec& spec) {
  nics_per_node_ = spec.nics_per_node;
  nodes_per_pod_ = spec.nodes();
  nics_per_leaf_ = nodes_per_pod_ * nics_per_node_;
  if (spec.nodes() > 1) switches_per_tier_ = {1};
}

}  // namespace flopcast::core
