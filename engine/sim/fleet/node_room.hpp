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
  bool at_random = false;   // jobs get any idle nodes, and not those of the fewest blocks

  int nodes() const { return ceil_div(gpus, gpus_per_node); }
  int parts_on(int node) const;
  auto operator<=>(const NodeLayout&) const = default;
};

// Room on one node.
struct Grant {
  int node = 0;
  int parts = 0;
};

// The free room of every node. A job takes as many idle nodes as it can fill, and puts the rest on one more, which it
// may share.
class NodeRoom {
 public:
  explicit NodeRoom(const NodeLayout& layout);

  int node_parts() const { return node_parts_; }
  int free_parts() const { return free_parts_; }
  int free_parts(int node) const { return is_idle(node) ? node_parts_ : shared_.level(node); }
  int most_free_on_a_node() const { return idle_count_ > 0 ? node_parts_ : shared_.highest_level(); }
  int idle_count() const { return idle_count_; }
  bool is_idle(int node) const { return idle_.contains(node); }
  const BitSet& idle_nodes() const { return idle_; }
  bool fits(int parts) const {
    const int rest = parts - idle_count_ * node_parts_;
    return rest <= 0 || (rest < node_parts_ && shared_.lowest_level_from(rest));
  }
  int largest_fit() const { return idle_count_ * node_parts_ + shared_.highest_level(); }

  // Of the nodes in use that have room for `parts` and are not `excluded`, the fullest that `accept` agrees to.
  template <class Accept>
  std::optional<int> shared_node(int parts, const BitSet* excluded, Accept accept) const {
    for (auto level = shared_.lowest_level_from(parts); level; level = shared_.lowest_level_from(*level + 1)) {
      const BitSet& nodes = shared_.members(*level);
      for (auto node = nodes.first(0, excluded); node; node = nodes.first(*node + 1, excluded)) {
        if (accept(*node)) return node;
      }
    }
    return std::nullopt;
  }

  void take(std::span<const Grant> grants);
  void give_back(std::span<const Grant> grants);
  // Both say whether the node stops or starts being idle.
  bool take(Grant grant);
  bool give_back(Grant grant);

 private:
  int node_parts_;
  int free_parts_ = 0, idle_count_ = 0;
  BitSet idle_;
  LevelIndex shared_;  // nodes by free parts; idle ones stay on level 0, so that whole nodes are cheap to move
};

inline bool NodeRoom::take(Grant grant) {
  free_parts_ -= grant.parts;
  if (!is_idle(grant.node)) {
    shared_.shift(grant.node, -grant.parts);
    return false;
  }
  idle_.erase(grant.node);
  --idle_count_;
  if (grant.parts < node_parts_) shared_.shift(grant.node, node_parts_ - grant.parts);
  return true;
}

inline bool NodeRoom::give_back(Grant grant) {
  free_parts_ += grant.parts;
  if (grant.parts < node_parts_) {
    const int free = shared_.level(grant.node);
    const bool still_in_use = free + grant.parts < node_parts_;
    shared_.shift(grant.node, still_in_use ? grant.parts : -free);
    if (still_in_use) return false;
  }
  idle_.insert(grant.node);
  ++idle_count_;
  return true;
}

}  // namespace flopcast::core
