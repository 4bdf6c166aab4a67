#include <algorithm>
#include <utility>
#include "engine/sim/fleet/fleet_state.hpp"

namespace flopcast::core {

void FleetState::form_groups() {
  std::int64_t gpus = 0;
  for (const PoolRules& pool : setup.pools) gpus += pool.layout.gpus;
  groups.resize(1);
  for (const Team& team : workload.teams) {
    group_of_team_.push_back(team.quota_gpus ? count_of(groups) : 0);
    if (!team.quota_gpus) continue;
    QuotaGroup& group = groups.emplace_back(QuotaGroup{*team.quota_gpus * parts_per_gpu});
    if (team.borrow_gpus && *team.quota_gpus + *team.borrow_gpus < gpus)
      group.cap = group.quota + *team.borrow_gpus * parts_per_gpu;
  }
}

void FleetState::form_lines(PoolState& pool) {
  std::vector<std::vector<JobQueue::Entrant>> entrants(groups.size());
  for (int job = 0; job < count_of(workload.jobs); ++job) {
    const FleetJob& asked = workload.jobs[job];
    const bool too_late = pool.rules.end && asked.submit > *pool.rules.end + units::second;
    if (fit_of(job, pool).rate > 0 && !too_late)
      entrants[group_of(job)].push_back({Turn::of(job, asked.priority), parts_on(pool, job)});
  }
  pool.seats.resize(workload.jobs.size());
  pool.running.resize(groups.size());
  for (const auto& of_group : entrants) pool.lines.emplace_back(of_group, pool.seats);
}

void FleetState::join_line(PoolState& pool, int job) {
  pool.lines[group_of(job)].join(pool.seats[job], expected_ticks(job, rate_on(pool, job)));
}

void FleetState::admit(PoolState& pool, int job) {
  progress_[job].pools |= pool.bit();
  if (outcome.jobs[job].state == JobState::waiting) join_line(pool, job);
}

void FleetState::enqueue(int job) {
  for (const auto& pool : pools) {
    if (!pool->open) progress_[job].pools &= ~pool->bit();
    if ((progress_[job].pools & pool->bit()) != 0) join_line(*pool, job);
  }
  if (progress_[job].pools == 0 && !awaits_a_pool(job)) return turn_away(job);
  outcome.jobs[job].state = JobState::waiting;
  outcome.usage.change(Use::waiting, parts_asked(job));
}

void FleetState::dequeue(int job, JobState state) {
  if (std::exchange(outcome.jobs[job].state, state) != JobState::waiting) return;
  outcome.usage.change(Use::waiting, -parts_asked(job));
  for (const auto& pool : pools) {
    if ((progress_[job].pools & pool->bit()) != 0) pool->lines[group_of(job)].leave(pool->seats[job]);
  }
}

// One that is still to be bought. A job that may go to the cloud does not wait for that.
bool FleetState::awaits_a_pool(int job) const {
  return !may_burst(job) && std::ranges::any_of(pools, [&](const auto& pool) {
    const int room = std::min(pool->parts(), groups[group_of(job)].cap);
    return !pool->open && pool->rules.start >= now().since_start() && fit_of(job, *pool).rate > 0 &&
           parts_on(*pool, job) <= room;
  });
}

void FleetState::turn_away(int job) {
  if (may_burst(job)) return burst(job);
  dequeue(job, JobState::too_large);
  --jobs_left_;
}

void FleetState::withdraw(PoolState& pool, int job) {
  std::uint64_t& admitted = progress_[job].pools;
  if (outcome.jobs[job].state != JobState::waiting || (admitted & pool.bit()) == 0) return;
  pool.lines[group_of(job)].leave(pool.seats[job]);
  admitted &= ~pool.bit();
  if (admitted == 0 && !awaits_a_pool(job)) turn_away(job);
}

void FleetState::set_aside(PoolState& pool, int job) {
  if (!pool.room_will_grow || may_burst(job)) return withdraw(pool, job);
  ++outcome.disturbances;
  pool.lines[group_of(job)].leave(pool.seats[job]);
  pool.set_aside.emplace(parts_on(pool, job), job);
}

void FleetState::recall(PoolState& pool, int room_now, int most_room) {
  pool.room_will_grow = room_now < most_room;
  auto& aside = pool.set_aside;
  const auto too_large = aside.upper_bound(most_room);
  for (auto each = too_large; each != aside.end(); ++each) withdraw(pool, each->second);
  aside.erase(too_large, aside.end());
  const auto rest = aside.upper_bound(room_now);
  for (auto each = aside.begin(); each != rest; ++each) admit(pool, each->second);
  aside.erase(aside.begin(), rest);
}

void FleetState::record_wait(int job) {
  if (std::exchange(progress_[job].started, true)) return;
  outcome.jobs[job].wait = now() - CoarseInstant{}.after(workload.jobs[job].submit);
}

}  // namespace flopcast::core
