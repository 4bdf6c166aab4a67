#include "engine/sim/fleet/job_queue.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "models/base/numbers.hpp"

namespace flopcast::core {
namespace {

constexpr int fan_out = 8;  // one cache line

}  // namespace

MinTree::MinTree(int size) {
  for (; size > 1; size = ceil_div(size, fan_out)) levels_.emplace_back(ceil_div(size, fan_out) * fan_out, absent);
  levels_.emplace_back(1, absent);
}

void MinTree::set(int index, std::int64_t value) {
  for (std::vector<std::int64_t>& level : levels_) {
    if (level[index] == value) return;
    level[index] = value;
    if (level.size() == 1) return;
    index /= fan_out;
    const auto siblings = level.begin() + index * fan_out;
    // By value, which needs no branches.
    value = std::accumulate(siblings, siblings + fan_out, absent, [](auto a, auto b) { return a < b ? a : b; });
  }
}

int MinTree::first_within(std::int64_t bound) const {
  int index = 0;
  for (auto level = levels_.rbegin() + 1; level != levels_.rend(); ++level) {
    index *= fan_out;
    while ((*level)[index] > bound) ++index;
  }
  return index;
}

JobQueue::JobQueue(const std::vector<Entrant>& entrants, std::span<Seat> seats) {
  std::map<int, std::vector<Turn>> by_size;
  for (const Entrant& entrant : entrants) by_size[entrant.parts].push_back(entrant.turn);
  for (auto& [parts, turns] : by_size) {
    if (!std::ranges::is_sorted(turns)) std::ranges::sort(turns);
    const int count = count_of(turns);
    for (int place = 0; place < count; ++place) seats[turns[place].job()] = {count_of(lanes_), place};
    lanes_.push_back({parts, std::move(turns), MinTree(count)});
  }
  firsts_ = MinTree(count_of(lanes_));
}

void JobQueue::join(Seat seat, std::int64_t limit) {
  Lane& lane = lanes_[seat.lane];
  lane.limits.set(seat.place, limit);
  firsts_.set(seat.lane, std::min(first_in(seat.lane), lane.turns[seat.place]).order);
}

void JobQueue::leave(Seat seat) {
  Lane& lane = lanes_[seat.lane];
  lane.limits.set(seat.place, MinTree::absent);
  firsts_.set(seat.lane, lane.first_within(MinTree::absent - 1).order);
}

}  // namespace flopcast::core
