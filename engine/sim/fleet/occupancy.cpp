#include "engine/sim/fleet/occupancy.hpp"

#include <algorithm>
#include <iterator>
#include <limits>

namespace flopcast::core {
namespace {

constexpr int after_every_id = std::numeric_limits<int>::max();

}  // namespace

Occupancy::Occupancy(const NodeLayout& layout, RandomStream placement)
    : now_(layout, placement), then_(layout), on_node_(layout.nodes()) {}

int Occupancy::open(const Allocation& request) {
  if (unused_ids_.empty()) {
    unused_ids_.push_back(count_of(allocations_));
    allocations_.emplace_back();
    end_of_.emplace_back();
  }
  const int id = unused_ids_.back();
  unused_ids_.pop_back();
  const int generation = allocations_[id].generation;
  allocations_[id] = request;  // a copy, so that the storage of the grants is reused
  allocations_[id].generation = generation;
  return id;
}

void Occupancy::enter(int id) {
  const Allocation& allocation = allocations_[id];
  for (const Grant& grant : allocation.grants) on_node_[grant.node].push_back(id);
  end_of_[id] = ends_.emplace(allocation.expected_end, id).first;
  if (allocation.expected_end > moment_) then_.take(allocation.grants);
}

int Occupancy::admit(const Allocation& request, int rest_node) {
  const int id = open(request);
  now_.place(request.parts, rest_node, allocations_[id].grants);
  enter(id);
  return id;
}

int Occupancy::close_node(int node, Tenant reason, CoarseInstant now, CoarseInstant until) {
  const int parts = now_.layout().parts_on(node);
  const int id = open({reason, 0, parts, now, until});
  allocations_[id].grants.push_back({node, parts});
  now_.take(allocations_[id].grants);
  enter(id);
  return id;
}

void Occupancy::vacate(int id) {
  Allocation& allocation = allocations_[id];
  now_.give_back(allocation.grants);
  if (allocation.expected_end > moment_) then_.give_back(allocation.grants);
  if (allocation.expected_end >= moment_) nodes_short_ = std::max(0, nodes_short_ - count_of(allocation.grants));
  for (const Grant& grant : allocation.grants) std::erase(on_node_[grant.node], id);
  ends_.erase(end_of_[id]);
  allocation.tenant = Tenant::none;
  ++allocation.generation;
  unused_ids_.push_back(id);
}

void Occupancy::postpone(int id, CoarseInstant expected_end) {
  Allocation& allocation = allocations_[id];
  if (allocation.expected_end <= moment_ && expected_end > moment_) then_.take(allocation.grants);
  nodes_short_ = 0;
  allocation.expected_end = expected_end;
  ends_.erase(end_of_[id]);
  end_of_[id] = ends_.emplace(expected_end, id).first;
}

// Moves the moment to the next expected end.
bool Occupancy::look_further() {
  auto next = ends_.upper_bound({moment_, after_every_id});
  if (next == ends_.end() || next->first == CoarseInstant::never()) return false;
  moment_ = next->first;
  for (; next != ends_.end() && next->first == moment_; ++next) then_.give_back(allocations_[next->second].grants);
  return true;
}

// Moves the moment back over every expected end that the reservation can do without.
void Occupancy::look_nearer() {
  for (auto end = ends_.upper_bound({moment_, after_every_id}); end != ends_.begin(); --moment_.ticks) {
    const auto after = end;
    moment_ = std::prev(end)->first;
    while (end != ends_.begin() && std::prev(end)->first == moment_) then_.take(allocations_[(--end)->second].grants);
    if (then_.fits(reserved_parts_)) continue;
    nodes_short_ = nodes_lacking();
    for (; end != after; ++end) then_.give_back(allocations_[end->second].grants);
    return;
  }
}

int Occupancy::nodes_lacking() const { return std::max(1, reserved_parts_ / then_.node_parts() - then_.idle_count()); }

std::optional<CoarseInstant> Occupancy::reserve(int parts) {
  if (std::exchange(reserved_parts_, parts) != parts) nodes_short_ = 0;
  while (!then_.fits(parts)) {
    nodes_short_ = nodes_lacking();
    if (!look_further()) return std::nullopt;
  }
  if (nodes_short_ == 0) look_nearer();
  return moment_;
}

std::optional<int> Occupancy::spot_beside_reservation(int parts) {
  const int rest = parts % then_.node_parts();
  // Nodes that are idle now are idle then too, so it does not matter which the job fills.
  const int both = reserved_parts_ + parts - rest;
  if (then_.free_parts() < reserved_parts_ + parts || !then_.fits(both)) return std::nullopt;
  if (rest == 0) return NodePool::fresh_node;

  const auto harmless = [&](int node) {
    const Grant grant{node, rest};
    then_.take(grant);
    const bool intact = then_.fits(both);
    then_.give_back(grant);
    return intact;
  };
  const int best = now_.node_for_rest(parts);
  if (harmless(best == NodePool::fresh_node ? *room().idle_nodes().first() : best)) return best;
  return room().shared_node(rest, &then_.idle_nodes(), harmless);
}

}  // namespace flopcast::core
