#include "engine/sim/fleet/fleet_simulation.hpp"

#include <algorithm>

#include "engine/sim/fleet/outages.hpp"
#include "engine/sim/fleet/scheduler.hpp"

namespace flopcast::core {
namespace {

// Failures, windows and services go on for as long as time does, so they need an end when the jobs find none.
constexpr std::int64_t most_disturbances = 20'000'000;
constexpr Seconds longest_replay = 10'000 * units::year;
constexpr int instants_between_polls = 4096;

class FleetSimulation {
 public:
  FleetSimulation(const FleetSetup& setup, const FleetLoad& workload)
      : state_(setup, workload), services_(state_), outages_(state_, services_), scheduler_(state_) {
    schedule_arrival(0);
  }

  FleetOutcome run(const Context& context) && {
    const std::optional<Seconds> horizon = state_.workload.horizon;
    const CoarseInstant end = CoarseInstant{}.after(horizon.value_or(longest_replay));
    for (std::int64_t instant = 0; horizon || !state_.all_done(); ++instant) {
      if (instant % instants_between_polls == 0) context.throw_if_cancelled();
      const CoarseInstant next = std::min(state_.events.next_time(), end);
      state_.outcome.usage.advance_to(next);
      state_.events.advance_to(next);
      if (next == end || exhausted()) break;
      // Everything that happens in one instant is known before the scheduler acts on it.
      while (state_.events.next_time() == next && !exhausted()) handle(state_.events.pop());
      dispatch();
    }
    state_.outcome.cut_short = horizon ? state_.now() < end : !state_.all_done();
    state_.close_books();
    return std::move(state_.outcome);
  }

 private:
  // Each job may be stopped a few times on top of the limit.
  bool exhausted() const {
    return state_.outcome.disturbances > most_disturbances + 8 * std::ssize(state_.workload.jobs);
  }

  void handle(const FleetEvent& event) {
    switch (event.kind) {
      case FleetEvent::Kind::arrival:
        return arrive(event.subject);
      case FleetEvent::Kind::patience_ends:
        return impatient_.push_back(event.subject);
      case FleetEvent::Kind::allocation_ends:
        if (state_.occupancy[event.subject].generation == event.generation) state_.end_allocation(event.subject);
        return;
      case FleetEvent::Kind::cloud_job_ends:
        return state_.end_cloud_job(event.subject);
      case FleetEvent::Kind::failure:
        return outages_.fail_a_node();
      case FleetEvent::Kind::maintenance:
        return outages_.open_window(event.subject);
      case FleetEvent::Kind::spare_returns:
        return outages_.return_spare();
      case FleetEvent::Kind::service_hour:
        services_.next_hour();
        return state_.recall(room_beside(services_.wanted_parts()), room_beside(services_.trough_parts()));
    }
  }

  void schedule_arrival(int job) {
    if (job == count_of(state_.workload.jobs)) return;
    state_.events.schedule(CoarseInstant{}.after(state_.workload.jobs[job].submit), {FleetEvent::Kind::arrival, job});
  }

  int room_beside(int service_parts) const {
    return state_.setup.layout.gpus * parts_per_gpu - service_parts - outages_.parts_always_down();
  }

  void arrive(int job) {
    schedule_arrival(job + 1);
    // A job that may be stopped can run in the services' quiet hours, unless the cloud will take it whole.
    const JobKind& kind = state_.kind_of(job);
    const bool fills_gaps = kind.preemptible && !(state_.setup.burst_after && kind.may_burst);
    const int room = room_beside(fills_gaps ? services_.trough_parts() : services_.peak_parts());
    if (state_.parts_of_job(job) > std::min(room, state_.groups[state_.group_of(job)].cap))
      return state_.turn_away(job);
    state_.enqueue(job);
    if (state_.setup.burst_after && state_.kind_of(job).may_burst) {
      state_.events.schedule_in(*state_.setup.burst_after, {FleetEvent::Kind::patience_ends, job});
    }
  }

  // Services come first, then the queue. A job goes to the cloud only if it cannot start at its last moment.
  void dispatch() {
    services_.top_up();
    scheduler_.pass();
    for (const int job : impatient_) {
      if (state_.outcome.jobs[job].state != JobState::waiting || state_.has_started(job)) continue;
      state_.burst(job);
      scheduler_.pass();
    }
    impatient_.clear();
    UsageLog& usage = state_.outcome.usage;
    usage.set(Use::stranded, std::min<std::int64_t>(state_.occupancy.room().free_parts(), usage.parts(Use::waiting)));
  }

  FleetState state_;
  Services services_;
  Outages outages_;
  Scheduler scheduler_;
  std::vector<int> impatient_;  // jobs whose wait runs out in this instant
};

}  // namespace

FleetOutcome simulate_fleet(const FleetSetup& setup, const FleetLoad& workload, const Context& context) {
  return FleetSimulation(setup, workload).run(context);
}

}  // namespace flopcast::core
