#pragma once
#include <optional>
#include <span>
#include <vector>

#include "engine/sim/fleet/level_index.hpp"

namespace flopcast::core {

// Room is counted in parts of a GPU, so many that its halves, thirds, quarters and sevenths are whole.
inline constexpr int parts_per_gpu = 84;
int parts_of(double gpus);

struct NodeLayout {
  int gpus = 8;
  int gpus_per_node = 8;
  int nodes_per_block = 1;  // nodes that share a scale-up domain or their leaf switches

  int nodes() const { return ceil_div(gpus, gpus_per_node); }
};

// Room on one node.
struct Grant {
  int node = 0;
  int parts = 0;
};

// The free room of every node. A job takes as many whole nodes as it can fill, and puts the rest on one more, which
// it may share.
class NodePool {
 public:
  // In place of a shared node: open an idle one.
  static constexpr int fresh_node = -1;

  explicit NodePool(const NodeLayout& layout);

  int node_parts() const { return node_parts_; }
  int capacity(int node) const;
  int free_parts() const { return free_parts_; }
  int free_parts(int node) const { return nodes_.level(node); }
  int most_free_on_a_node() const { return nodes_.highest_level(); }
  int idle_count() const { return nodes_.count(node_parts_); }
  const BitSet& idle_nodes() const { return nodes_.members(node_parts_); }
  bool fits(int parts) const;

  // Of the nodes in use that have room for `parts` and are not `excluded`, the fullest that `accept` agrees to.
  template <class Accept>
  std::optional<int> shared_node(int parts, const BitSet* excluded, Accept accept) const {
    for (auto level = nodes_.lowest_level_from(parts); level && *level < node_parts_;
         level = nodes_.lowest_level_from(*level + 1)) {
      const BitSet& nodes = nodes_.members(*level);
      for (auto node = nodes.first(0, excluded); node; node = nodes.first(*node + 1, excluded)) {
        if (accept(*node)) return node;
      }
    }
    return std::nullopt;
  }
  // The best fit for what is left of `parts` after its whole nodes.
  int node_for_rest(int parts) const;

  // Takes room for a job that fits, in as few blocks as it can, and appends it to `grants`.
  void place(int parts, int rest_node, std::vector<Grant>& grants);
  void take(std::span<const Grant> grants);
  void give_back(std::span<const Grant> grants);

  // Whether the grants reach into more blocks than their number of nodes calls for.
  bool scattered(std::span<const Grant> grants) const;

 private:
  void change(int node, int by);

  NodeLayout layout_;
  int node_parts_;
  int free_parts_ = 0;
  LevelIndex nodes_;   // by free parts
  LevelIndex blocks_;  // by idle nodes
};

}  // namespace flopcast::core
