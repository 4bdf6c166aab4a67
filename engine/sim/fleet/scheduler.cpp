#include "engine/sim/fleet/scheduler.hpp"

#include <algorithm>
#include <tuple>

namespace flopcast::core {

Scheduler::Scheduler(FleetState& state) : state_(state) {
  for (const auto& pool : state.pools) queues_.push_back({*pool, {state, *pool}});
}

void Scheduler::pass() {
  for (Queue& queue : queues_) queue.blocked_by.reset();
  do {
    while (const std::optional<int> head = next_head()) {
      if (!start(*head)) reserve(*head);
    }
  } while (state_.setup.scheduler == SchedulerKind::backfill && backfill());
}

// A team at its cap holds up nobody else.
std::optional<Scheduler::Rank> Scheduler::first_in_line(const PoolState& pool) const {
  std::optional<Rank> best;
  for (std::size_t i = 0; i < pool.lines.size(); ++i) {
    if (!pool.lines[i].first().exists()) continue;
    const QuotaGroup& group = state_.groups[i];
    const int job = pool.lines[i].first().job(), used = group.used + state_.parts_on(pool, job);
    const Rank rank(-state_.workload.jobs[job].priority, used > group.quota, job);
    if (used <= group.cap && (!best || rank < *best)) best = rank;
  }
  return best;
}

// The first job of all the pools that are not blocked.
std::optional<int> Scheduler::next_head() {
  std::optional<Rank> best;
  for (Queue& queue : queues_) {
    const std::optional<Rank> rank = queue.blocked_by ? std::nullopt : first_in_line(queue.pool);
    if (!rank || (best && *rank > *best)) continue;
    if (rank != best) led_.clear();
    best = rank;
    const int job = std::get<2>(*rank);
    const auto worse = [&](const Queue* other) {
      return state_.merit(other->pool, job) < state_.merit(queue.pool, job);
    };
    led_.insert(std::ranges::find_if(led_, worse), &queue);
  }
  return best ? std::optional(std::get<2>(*best)) : std::nullopt;
}

// Free room anywhere comes before stopping other jobs.
bool Scheduler::start(int job) {
  auto found = std::ranges::find_if(
      led_, [&](const Queue* queue) { return queue->pool.occupancy.room().fits(state_.parts_on(queue->pool, job)); });
  if (found == led_.end())
    found = std::ranges::find_if(led_, [job](Queue* queue) { return queue->preemption.make_room_for(job); });
  if (found == led_.end()) return false;
  PoolState& pool = (*found)->pool;
  state_.start(pool, job, pool.occupancy.pool().node_for_rest(state_.parts_on(pool, job)));
  unblock(job);
  return true;
}

// Only in the pool where it can start soonest, so that one large job does not drain them all.
void Scheduler::reserve(int job) {
  Queue* soonest = nullptr;
  CoarseInstant start = CoarseInstant::never();
  for (Queue* queue : led_) {
    const std::optional<CoarseInstant> reservation = queue->pool.occupancy.reserve(state_.parts_on(queue->pool, job));
    if (!reservation) {  // services stand in its way
      state_.set_aside(queue->pool, job);
      continue;
    }
    queue->blocked_by = job;
    queue->window = MinTree::absent - 1;
    if (*reservation >= start) continue;
    soonest = queue;
    start = *reservation;
  }
  if (soonest == nullptr) return;
  soonest->window = start.ticks - state_.now().ticks;
  if (state_.setup.on_reserve) state_.setup.on_reserve(job, start);
}

// Says whether that job had blocked any pool.
bool Scheduler::unblock(int started) {
  bool any = false;
  for (Queue& queue : queues_) {
    if (queue.blocked_by != started) continue;
    queue.blocked_by.reset();
    any = true;
  }
  return any;
}

// EASY: in turn, each job starts that fits now and either ends by the reservation or leaves it room. True if it broke
// off because that job was another pool's first.
bool Scheduler::backfill() {
  for (Queue& queue : queues_) queue.may_fill = queue.blocked_by.has_value();
  for (;;) {
    Filler best;
    PoolState* chosen = nullptr;
    for (Queue& queue : queues_) {
      if (!queue.may_fill || queue.pool.occupancy.room().free_parts() == 0) continue;
      Filler filler;
      for (int group = 0; group < count_of(state_.groups); ++group) find_filler(queue, group, filler);
      queue.may_fill = filler.turn.exists();
      if (!queue.may_fill || filler.turn > best.turn) continue;
      const int job = filler.turn.job();
      if (filler.turn == best.turn && state_.merit(queue.pool, job) <= state_.merit(*chosen, job)) continue;
      best = filler;
      chosen = &queue.pool;
    }
    if (chosen == nullptr) return false;
    const int job = best.turn.job();
    state_.start(
        *chosen, job,
        best.rest_node ? *best.rest_node : chosen->occupancy.pool().node_for_rest(state_.parts_on(*chosen, job)));
    if (unblock(job)) return true;
  }
}

void Scheduler::find_filler(const Queue& queue, int group, Filler& best) {
  PoolState& pool = queue.pool;
  const JobQueue& line = pool.lines[group];
  const Turn teams_first = line.first();
  if (!teams_first.exists()) return;
  const std::vector<JobQueue::Lane>& lanes = line.lanes();
  // Within a cap, the team's own first job keeps its room, or smaller ones would starve it.
  const int allowance = state_.groups[group].cap - state_.groups[group].used - state_.parts_on(pool, teams_first.job());
  if (allowance < 0) return;
  const int largest_fit = pool.occupancy.room().largest_fit();
  bool room_beside_head = true;
  for (int i = 0; i < count_of(lanes) && lanes[i].parts <= largest_fit; ++i) {
    const JobQueue::Lane& lane = lanes[i];
    const Turn first = line.first_in(i);
    if (first >= best.turn || (lane.parts > allowance && first != teams_first)) continue;
    const Turn short_enough = lane.first_within(queue.window);
    if (short_enough < best.turn && (lane.parts <= allowance || short_enough == teams_first))
      best = {short_enough, std::nullopt};
    if (short_enough == first || !room_beside_head) continue;
    const std::optional<int> spot = pool.occupancy.spot_beside_reservation(lane.parts);
    if (spot) best = {first, spot};
    room_beside_head = spot.has_value();  // where a job finds none, no larger one will
  }
}

}  // namespace flopcast::core
