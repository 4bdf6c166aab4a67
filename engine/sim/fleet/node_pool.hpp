#pragma once
#include <span>
#include <vector>

#include "engine/sim/fleet/node_room.hpp"

namespace flopcast::core {

// Free room, and where in it a job goes: by best fit, on nodes and in blocks of nodes.
class NodePool {
 public:
  // In place of a shared node: open an idle one.
  static constexpr int fresh_node = -1;

  explicit NodePool(const NodeLayout& layout);

  const NodeLayout& layout() const { return layout_; }
  const NodeRoom& room() const { return room_; }

  // The best fit for what is left of `parts` after its whole nodes.
  int node_for_rest(int parts) const;
  // Takes room for a job that fits, in as few blocks as it can, and appends it to `grants`.
  void place(int parts, int rest_node, std::vector<Grant>& grants);
  void take(std::span<const Grant> grants);
  void give_back(std::span<const Grant> grants);

  // Whether the grants reach into more blocks than their number of nodes calls for.
  bool scattered(std::span<const Grant> grants) const;

 private:
  template <class Change>
  void update_blocks(std::span<const Grant> grants, Change idle_change);

  NodeLayout layout_;
  NodeRoom room_;
  std::vector<int> block_of_;  // by node
  LevelIndex blocks_;          // by idle nodes
};

}  // namespace flopcast::core
