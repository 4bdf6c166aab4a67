#pragma once
#include <span>
#include <vector>

#include "engine/sim/fleet/node_room.hpp"
#include "models/base/random.hpp"

namespace flopcast::core {

// Free room, and where in it a job goes: by best fit, on nodes and in blocks of nodes.
class NodePool {
 public:
  // In place of a shared node: open an idle one.
  static constexpr int fresh_node = -1;

  NodePool(const NodeLayout& layout, RandomStream random);

  const NodeLayout& layout() const { return layout_; }
  const NodeRoom& room() const { return room_; }

  // The best fit for what is left of `parts` after its whole nodes.
  int node_for_rest(int parts) const;
  // Takes room for a job that fits, and appends it to `grants`.
  void place(int parts, int rest_node, std::vector<Grant>& grants);
  void take(std::span<const Grant> grants);
  void give_back(std::span<const Grant> grants);

  // Whether the grants reach into more blocks than their number of nodes calls for.
  bool scattered(std::span<const Grant> grants) const;

 private:
  void place_in_blocks(int parts, std::vector<Grant>& grants);
  void place_at_random(int parts, std::vector<Grant>& grants);
  template <class Change>
  void update_blocks(std::span<const Grant> grants, Change idle_change);

  NodeLayout layout_;
  NodeRoom room_;
  RandomStream random_;
  std::vector<int> block_of_;  // by node
  LevelIndex blocks_;          // by idle nodes
};

}  // namespace flopcast::core
