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
      : state_(setup, workload), services_(state_), scheduler_(state_) {
    for (const auto& pool : state_.pools) {
      outages_.emplace_back(state_, *pool, services_);
      if (!pool->open) state_.events.schedule_in(pool->rules.start, {FleetEvent::Kind::pool_opens, 0, pool->index});
    }
    // After every opening, so that jobs can move from a pool to the one that replaces it.
    for (const auto& pool : state_.pools) {
      if (pool->rules.end) state_.events.schedule_in(*pool->rules.end, {FleetEvent::Kind::pool_closes, 0, pool->index});
    }
    await_arrival(0);
  }

  FleetOutcome run(const Context& context) && {
    const std::optional<Seconds> horizon = state_.workload.horizon;
    const CoarseInstant end = CoarseInstant{}.after(horizon.value_or(longest_replay));
    for (std::int64_t instant = 0; horizon || !state_.all_done(); ++instant) {
      if (instant % instants_between_polls == 0) context.throw_if_cancelled();
      const CoarseInstant next = std::min({state_.events.next_time(), next_arrival_, end});
      state_.outcome.usage.advance_to(next);
      state_.events.advance_to(next);
      if (next == end || exhausted()) break;
      // Everything that happens in one instant is known before the scheduler acts on it.
      while (std::min(state_.events.next_time(), next_arrival_) == next && !exhausted())
        state_.events.next_time() == next ? handle(state_.events.pop()) : arrive(arrived_);
      dispatch();
    }
    state_.outcome.cut_short = horizon ? state_.now() < end : !state_.all_done();
    services_.close_books();
    state_.close_books();
    return std::move(state_.outcome);
  }

 private:
  // Each job may be stopped a few times on top of the limit.
  bool exhausted() const {
    return state_.outcome.disturbances > most_disturbances + 8 * std::ssize(state_.workload.jobs);
  }

  void handle(const FleetEvent& event) {
    PoolState& pool = *state_.pools[event.pool];
    switch (event.kind) {
      case FleetEvent::Kind::patience_ends:
        return impatient_.push_back(event.subject);
      case FleetEvent::Kind::allocation_ends:
        if (pool.occupancy[event.subject].generation == event.generation) state_.end_allocation(pool, event.subject);
        return;
      case FleetEvent::Kind::cloud_job_ends:
        return state_.end_cloud_job(event.subject);
      case FleetEvent::Kind::failure:
        return outages_[event.pool].fail_a_node();
      case FleetEvent::Kind::maintenance:
        return outages_[event.pool].open_window(event.subject);
      case FleetEvent::Kind::spare_returns:
        return outages_[event.pool].return_spare();
      case FleetEvent::Kind::service_hour:
        services_.next_hour();
        return recall_jobs();
      case FleetEvent::Kind::pool_opens:
        return open(pool);
      case FleetEvent::Kind::pool_closes:
        return close(pool);
    }
  }

  // Arrivals are in order already, so they stay out of the event queue.
  void await_arrival(int job) {
    const bool any = job < count_of(state_.workload.jobs);
    next_arrival_ =
        any ? std::max(state_.now(), CoarseInstant{}.after(state_.workload.jobs[job].submit)) : CoarseInstant::never();
  }

  int room_beside(const PoolState& pool, int service_parts) const {
    return pool.parts() - service_parts - outages_[pool.index].parts_always_down();
  }

  void recall_jobs() {
    for (const auto& pool : state_.pools) {
      const Services::Levels& levels = services_.levels(*pool);
      if (pool->open) state_.recall(*pool, room_beside(*pool, levels.wanted), room_beside(*pool, levels.trough));
    }
  }

  void admit_if_it_fits(PoolState& pool, int job) {
    if (!pool.open || state_.fit_of(job, pool).rate == 0) return;
    // A job that may be stopped can run in the services' quiet hours, unless the cloud will take it whole.
    const bool fills_gaps = state_.kind_of(job).preemptible && !state_.may_burst(job);
    const Services::Levels& levels = services_.levels(pool);
    const int room = room_beside(pool, fills_gaps ? levels.trough : levels.peak);
    if (state_.parts_on(pool, job) <= std::min(room, state_.groups[state_.group_of(job)].cap)) state_.admit(pool, job);
  }

  void arrive(int job) {
    await_arrival(arrived_ = job + 1);
    for (const auto& pool : state_.pools) admit_if_it_fits(*pool, job);
    state_.enqueue(job);
    if (state_.may_burst(job) && state_.outcome.jobs[job].state == JobState::waiting)
      state_.events.schedule_in(*state_.setup.burst_after, {FleetEvent::Kind::patience_ends, job});
  }

  // Running jobs are admitted too, for when they are stopped.
  void open(PoolState& pool) {
    pool.open = true;
    services_.choose_pools_again();
    for (int job = 0; job < arrived_; ++job) {
      const JobState now = state_.outcome.jobs[job].state;
      if (now == JobState::waiting || now == JobState::running) admit_if_it_fits(pool, job);
    }
    recall_jobs();
  }

  // A sale is announced, like maintenance.
  void close(PoolState& pool) {
    pool.open = false;
    services_.choose_pools_again();
    for (int job = 0; job < arrived_; ++job) state_.withdraw(pool, job);
    for (int id = 0; id < count_of(pool.occupancy.allocations()); ++id) {
      const Tenant tenant = pool.occupancy[id].tenant;
      if (tenant == Tenant::job) state_.evict(pool, id, Interruption::maintenance);
      if (is_closed(tenant)) state_.end_allocation(pool, id);
    }
    recall_jobs();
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
    std::int64_t free_parts = 0;
    for (const auto& pool : state_.pools) {
      state_.share_fabric(*pool);
      const auto has_jobs = [](const JobQueue& line) { return line.first().exists(); };
      if (pool->open && (!pool->set_aside.empty() || std::ranges::any_of(pool->lines, has_jobs)))
        free_parts += pool->occupancy.room().free_parts();
    }
    UsageLog& usage = state_.outcome.usage;
    usage.set(Use::stranded, std::min(free_parts, usage.parts(Use::waiting)));
  }

  FleetState state_;
  Services services_;
  std::vector<Outages> outages_;  // by pool
  Scheduler scheduler_;
  int arrived_ = 0;
  CoarseInstant next_arrival_;
  std::vector<int> impatient_;  // jobs whose wait runs out in this instant
};

}  // namespace

FleetOutcome simulate_fleet(const FleetSetup& setup, const FleetLoad& workload, const Context& context) {
  return FleetSimulation(setup, workload).run(context);
}

}  // namespace flopcast::core
