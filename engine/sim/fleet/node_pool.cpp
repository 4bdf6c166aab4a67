#include "engine/sim/fleet/node_pool.hpp"

#include <algorithm>

namespace flopcast::core {

NodePool::NodePool(const NodeLayout& layout, RandomStream random)
    : layout_(layout),
      room_(layout),
      random_(random),
      blocks_(ceil_div(layout.nodes(), layout.nodes_per_block), layout.nodes_per_block) {
  for (int node = 0; node < layout.nodes(); ++node) {
    block_of_.push_back(node / layout.nodes_per_block);
    if (room_.is_idle(node)) blocks_.shift(block_of_[node], 1);
  }
}

int NodePool::node_for_rest(int parts) const {
  const int rest = parts % room_.node_parts();
  return rest == 0 ? fresh_node : room_.shared_node(rest, nullptr, [](int) { return true; }).value_or(fresh_node);
}

void NodePool::place(int parts, int rest_node, std::vector<Grant>& grants) {
  const int shared = rest_node == fresh_node ? 0 : parts % room_.node_parts();
  if (layout_.at_random) {
    place_at_random(parts - shared, grants);
  } else {
    place_in_blocks(parts - shared, grants);
  }
  if (shared > 0) room_.take(grants.emplace_back(Grant{rest_node, shared}));
}

void NodePool::place_at_random(int parts, std::vector<Grant>& grants) {
  const BitSet& idle = room_.idle_nodes();
  for (int left = parts; left > 0; left -= room_.node_parts()) {
    const int node = idle.first(random_.below(layout_.nodes())).value_or(*idle.first());
    take({&grants.emplace_back(Grant{node, std::min(left, room_.node_parts())}), 1});
  }
}

void NodePool::place_in_blocks(int parts, std::vector<Grant>& grants) {
  const int node_parts = room_.node_parts();
  for (int left = parts; left > 0;) {
    // The tightest block that holds all that is left, and failing that the roomiest.
    const int wanted = ceil_div(left, node_parts);
    const int idle = blocks_.lowest_level_from(wanted).value_or(blocks_.highest_level());
    const int block = *blocks_.members(idle).first(), count = std::min(wanted, idle);
    for (int taken = 0, node = block * layout_.nodes_per_block; taken < count; ++taken, left -= node_parts) {
      node = *room_.idle_nodes().first(node);
      room_.take(grants.emplace_back(Grant{node, std::min(left, node_parts)}));
    }
    blocks_.shift(block, -count);
  }
}

// A job's nodes come block by block, so each block is moved once.
template <class Change>
void NodePool::update_blocks(std::span<const Grant> grants, Change idle_change) {
  for (auto grant = grants.begin(); grant != grants.end();) {
    const int block = block_of_[grant->node];
    int change = 0;
    for (; grant != grants.end() && block_of_[grant->node] == block; ++grant) change += idle_change(*grant);
    if (change != 0) blocks_.shift(block, change);
  }
}

void NodePool::take(std::span<const Grant> grants) {
  update_blocks(grants, [this](Grant grant) { return room_.take(grant) ? -1 : 0; });
}

void NodePool::give_back(std::span<const Grant> grants) {
  update_blocks(grants, [this](Grant grant) { return room_.give_back(grant) ? 1 : 0; });
}

bool NodePool::scattered(std::span<const Grant> grants) const {
  int blocks = 1;
  for (std::size_t i = 1; i < grants.size(); ++i)
    blocks += block_of_[grants[i].node] != block_of_[grants[i - 1].node] ? 1 : 0;
  return blocks > ceil_div(count_of(grants), layout_.nodes_per_block);
}

}  // namespace flopcast::core
