#include "engine/sim/fleet/node_room.hpp"

#include <algorithm>
#include <cmath>

namespace flopcast::core {

int parts_of(double gpus) {
  constexpr double beyond_any_cluster = 1e7;
  return std::max(1, static_cast<int>(std::ceil(std::min(gpus, beyond_any_cluster) * parts_per_gpu - 1e-6)));
}

int NodeLayout::parts_on(int node) const {
  return std::min(gpus_per_node, gpus - node * gpus_per_node) * parts_per_gpu;
}

NodeRoom::NodeRoom(const NodeLayout& layout)
    : node_parts_(layout.gpus_per_node * parts_per_gpu), idle_(layout.nodes()), shared_(layout.nodes(), node_parts_) {
  for (int node = 0; node < layout.nodes(); ++node) give_back({node, layout.parts_on(node)});
}

void NodeRoom::take(std::span<const Grant> grants) {
  for (const Grant grant : grants) take(grant);
}

void NodeRoom::give_back(std::span<const Grant> grants) {
  for (const Grant grant : grants) give_back(grant);
}

}  // namespace flopcast::core
