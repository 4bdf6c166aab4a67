#pragma once
#include <array>
#include <functional>
#include <span>

#include "models/fabric/router.hpp"

namespace flopcast::core {

// Who sends to whom. One pattern serves several collectives: they differ only in how much crosses each edge.
enum class Pattern { ring, chain, tree, nvls, nvls_tree, in_network, exchange, shift };

inline constexpr int most_channels = 64;  // NCCL's limit

struct Edge {
  static constexpr int scale_up_switch = -1, leaf_switch = -2;
  int lane = 0;  // a channel: lanes carry their own slices and do not wait for each other
  int from = 0, to = 0;
  double share = 1;  // of the volume
};

// Merged, the channels' edges between two GPUs of a domain are one, which loads the links alike.
enum class Lanes { apart, merged };

// `gpus` is the group in rank order.
void for_each_edge(Pattern pattern, const Topology& topology, std::span<const int> gpus,
                   const std::function<void(const Edge&)>& visit, Lanes lanes = Lanes::apart);

// Returns the switches passed. `communicator` seeds ECMP's hashes.
int route(const Edge& edge, Pattern pattern, std::uint64_t communicator, Router& router);

// A node's parent in the first (0) or second (1) of NCCL's two binary trees, or -1 for the root.
int tree_parent(int tree, int node, int nodes);

}  // namespace flopcast::core
