#include "engine/sim/fleet/node_pool.hpp"

#include <algorithm>
#include <cmath>

namespace flopcast::core {

int parts_of(double gpus) {
  constexpr double beyond_any_cluster = 1e7;
  return std::max(1, static_cast<int>(std::ceil(std::min(gpus, beyond_any_cluster) * parts_per_gpu - 1e-6)));
}

NodePool::NodePool(const NodeLayout& layout)
    : layout_(layout),
      node_parts_(layout.gpus_per_node * parts_per_gpu),
      nodes_(layout.nodes(), node_parts_),
      blocks_(ceil_div(layout.nodes(), layout.nodes_per_block), layout.nodes_per_block) {
  for (int node = 0; node < layout.nodes(); ++node) change(node, capacity(node));
}

int NodePool::capacity(int node) const {
  return std::min(layout_.gpus_per_node, layout_.gpus - node * layout_.gpus_per_node) * parts_per_gpu;
}

bool NodePool::fits(int parts) const {
  const int whole = parts / node_parts_, rest = parts % node_parts_;
  if (idle_count() != whole) return idle_count() > whole;
  return rest == 0 || nodes_.lowest_level_from(rest).value_or(node_parts_) < node_parts_;
}

int NodePool::node_for_rest(int parts) const {
  const int rest = parts % node_parts_;
  return rest == 0 ? fresh_node : shared_node(rest, nullptr, [](int) { return true; }).value_or(fresh_node);
}

void NodePool::place(int parts, int rest_node, std::vector<Grant>& grants) {
  const int shared = rest_node == fresh_node ? 0 : parts % node_parts_;
  for (int left = parts - shared; left > 0;) {
    // The tightest block that holds all that is left, and failing that the roomiest.
    const int level = blocks_.lowest_level_from(ceil_div(left, node_parts_)).value_or(blocks_.highest_level());
    int node = *blocks_.members(level).first() * layout_.nodes_per_block;
    for (int taken = 0; taken < level && left > 0; ++taken) {
      node = *idle_nodes().first(node);
      const int here = std::min(left, node_parts_);
      change(node, -here);
      grants.push_back({node, here});
      left -= here;
    }
  }
  if (shared == 0) return;
  change(rest_node, -shared);
  grants.push_back({rest_node, shared});
}

void NodePool::take(std::span<const Grant> grants) {
  for (const Grant& grant : grants) change(grant.node, -grant.parts);
}

void NodePool::give_back(std::span<const Grant> grants) {
  for (const Grant& grant : grants) change(grant.node, grant.parts);
}

bool NodePool::scattered(std::span<const Grant> grants) const {
  int blocks = 0, last_block = -1;
  for (const Grant& grant : grants) {
    const int block = grant.node / layout_.nodes_per_block;
    blocks += block != last_block ? 1 : 0;
    last_block = block;
  }
  return blocks > ceil_div(count_of(grants), layout_.nodes_per_block);
}

void NodePool::change(int node, int by) {
  const bool was_idle = free_parts(node) == node_parts_;
  nodes_.shift(node, by);
  free_parts_ += by;
  const bool is_idle = free_parts(node) == node_parts_;
  if (was_idle != is_idle) blocks_.shift(node / layout_.nodes_per_block, is_idle ? 1 : -1);
}

}  // namespace flopcast::core
