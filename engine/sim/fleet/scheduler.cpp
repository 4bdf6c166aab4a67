#include "engine/sim/fleet/scheduler.hpp"

#include <tuple>

namespace flopcast::core {

void Scheduler::pass() {
  const NodeRoom& room = state_.occupancy.room();
  while (const std::optional<int> head = first_in_line()) {
    const int parts = state_.parts_of_job(*head);
    if (room.fits(parts) || preemption_.make_room_for(*head)) {
      state_.start(*head, state_.occupancy.pool().node_for_rest(parts));
      continue;
    }
    const std::optional<CoarseInstant> reservation = state_.occupancy.reserve(parts);
    if (!reservation) {  // services stand in its way
      state_.set_aside(*head);
      continue;
    }
    if (state_.setup.on_reserve) state_.setup.on_reserve(*head, *reservation);
    if (state_.setup.scheduler == SchedulerKind::backfill) backfill(*reservation);
    return;
  }
}

// By priority, then within quota before borrowing, then by submission. A team at its cap holds up nobody else.
std::optional<int> Scheduler::first_in_line() const {
  std::optional<std::tuple<int, bool, int>> best;
  for (const QuotaGroup& group : state_.groups) {
    if (!group.line.first().exists()) continue;
    const int job = group.line.first().job(), used = group.used + state_.parts_of_job(job);
    const std::tuple rank(-state_.workload.jobs[job].priority, used > group.quota, job);
    if (used <= group.cap && (!best || rank < *best)) best = rank;
  }
  return best ? std::optional(std::get<2>(*best)) : std::nullopt;
}

// EASY: in turn, each job starts that fits now and either ends by the reservation or leaves it room.
void Scheduler::backfill(CoarseInstant reservation) {
  const std::int64_t window = reservation.ticks - state_.now().ticks;
  while (state_.occupancy.room().free_parts() > 0) {
    Filler best;
    for (const QuotaGroup& group : state_.groups) {
      if (group.line.first().exists()) find_filler(group, window, best);
    }
    if (!best.turn.exists()) return;
    const int job = best.turn.job();
    state_.start(job,
                 best.rest_node ? *best.rest_node : state_.occupancy.pool().node_for_rest(state_.parts_of_job(job)));
  }
}

void Scheduler::find_filler(const QuotaGroup& group, std::int64_t window, Filler& best) {
  const std::vector<JobQueue::Lane>& lanes = group.line.lanes();
  // Within a cap, the team's own first job keeps its room, or smaller ones would starve it.
  const Turn teams_first = group.line.first();
  const int allowance = group.cap - group.used - state_.parts_of_job(teams_first.job());
  if (allowance < 0) return;
  const int largest_fit = state_.occupancy.room().largest_fit();
  bool room_beside_head = true;
  for (int i = 0; i < count_of(lanes) && lanes[i].parts <= largest_fit; ++i) {
    const JobQueue::Lane& lane = lanes[i];
    const Turn first = group.line.first_in(i);
    if (first >= best.turn || (lane.parts > allowance && first != teams_first)) continue;
    const Turn short_enough = lane.first_within(window);
    if (short_enough < best.turn && (lane.parts <= allowance || short_enough == teams_first))
      best = {short_enough, std::nullopt};
    if (short_enough == first || !room_beside_head) continue;
    const std::optional<int> spot = state_.occupancy.spot_beside_reservation(lane.parts);
    if (spot) best = {first, spot};
    room_beside_head = spot.has_value();  // where a job finds none, no larger one will
  }
}

}  // namespace flopcast::core
