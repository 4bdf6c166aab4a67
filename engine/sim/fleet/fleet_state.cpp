#include "engine/sim/fleet/fleet_state.hpp"

#include <algorithm>

namespace flopcast::core {
namespace {

constexpr int nodes_per_disturbance = 32;  // moving so many costs about as much as an event

std::int64_t ticks_in(Seconds time) { return CoarseInstant{}.after(time).ticks; }

std::int64_t ticks_for(std::int64_t work, double rate) {
  return rate == 1 ? work : ticks_in(CoarseInstant{work}.since_start() / rate);
}

Seconds gpu_time(int parts, std::int64_t ticks) { return CoarseInstant{ticks}.since_start() * parts / parts_per_gpu; }

Use use_of(Tenant outage) { return outage == Tenant::repair ? Use::failed : Use::maintenance; }

}  // namespace

FleetState::FleetState(const FleetSetup& fleet_setup, const FleetLoad& fleet_workload)
    : setup(fleet_setup),
      workload(fleet_workload),
      occupancy(setup.layout),
      seats_(workload.jobs.size()),
      progress_(workload.jobs.size()),
      jobs_left_(count_of(workload.jobs)) {
  outcome.jobs.resize(workload.jobs.size());
  outcome.kinds.resize(workload.kinds.size());
  outcome.service_time.resize(workload.services.size());
  for (std::size_t job = 0; job < progress_.size(); ++job)
    progress_[job].work_left = ticks_in(workload.jobs[job].duration);
  form_groups();
  const bool ranked =
      std::ranges::adjacent_find(workload.jobs, std::not_equal_to{}, &FleetJob::priority) != workload.jobs.end();
  jobs_may_preempt_ = setup.preemption && (ranked || groups.size() > 1);
  tracks_running_ = jobs_may_preempt_ || !workload.services.empty();
}

void FleetState::form_groups() {
  std::vector<Team> holders(1);
  for (const Team& team : workload.teams) {
    group_of_team_.push_back(team.quota_gpus ? count_of(holders) : 0);
    if (team.quota_gpus) holders.push_back(team);
  }
  std::vector<std::vector<JobQueue::Entrant>> entrants(holders.size());
  for (int job = 0; job < count_of(workload.jobs); ++job) {
    entrants[group_of(job)].push_back({Turn::of(job, workload.jobs[job].priority), parts_of_job(job)});
  }
  for (std::size_t i = 0; i < holders.size(); ++i) {
    const int quota = holders[i].quota_gpus.value_or(0);
    QuotaGroup& group = groups.emplace_back(QuotaGroup{JobQueue(entrants[i], seats_), quota * parts_per_gpu});
    const std::optional<int> borrow = holders[i].borrow_gpus;
    if (borrow && quota + *borrow < setup.layout.gpus) group.cap = (quota + *borrow) * parts_per_gpu;
  }
}

Evictee FleetState::as_evictee(int allocation) const {
  const Allocation& stay = occupancy[allocation];
  return {workload.jobs[stay.owner].priority, -stay.start.ticks, allocation};
}

std::int64_t FleetState::restart_ticks(int job) const {
  return progress_[job].stopped == CoarseInstant::never() ? 0 : ticks_in(setup.restart);
}

std::int64_t FleetState::ticks_left(int job, double rate) const {
  return restart_ticks(job) + ticks_for(progress_[job].work_left, rate);
}

std::int64_t FleetState::expected_ticks(int job, double rate) const {
  const FleetJob& asked = workload.jobs[job];
  const std::int64_t slack = asked.limit > asked.duration ? ticks_in(asked.limit) - ticks_in(asked.duration) : 0;
  return ticks_left(job, rate) + ticks_for(slack, rate);
}

void FleetState::enqueue(int job) {
  outcome.jobs[job].state = JobState::waiting;
  outcome.usage.change(Use::waiting, parts_of_job(job));
  groups[group_of(job)].line.join(seats_[job], expected_ticks(job, kind_of(job).rate));
}

void FleetState::dequeue(int job, JobState state) {
  if (std::exchange(outcome.jobs[job].state, state) != JobState::waiting) return;
  outcome.usage.change(Use::waiting, -parts_of_job(job));
  groups[group_of(job)].line.leave(seats_[job]);
}

void FleetState::record_wait(int job) {
  if (std::exchange(progress_[job].started, true)) return;
  outcome.jobs[job].wait = now() - CoarseInstant{}.after(workload.jobs[job].submit);
}

void FleetState::start(int job, int rest_node) {
  dequeue(job, JobState::running);
  record_wait(job);
  const int parts = parts_of_job(job);
  const double rate = kind_of(job).rate;
  const int id =
      occupancy.admit({Tenant::job, job, parts, now(), {now().ticks + expected_ticks(job, rate)}, rate}, rest_node);
  events.schedule({now().ticks + ticks_left(job, rate)},
                  {FleetEvent::Kind::allocation_ends, id, occupancy[id].generation});
  QuotaGroup& group = groups[group_of(job)];
  group.used += parts;
  if (tracks_running_) group.running.insert(as_evictee(id));
  outcome.usage.change(Use::jobs, parts);
  if (occupancy[id].grants.size() < 2) return;
  ++outcome.multi_node_starts;
  outcome.scattered_starts += occupancy.pool().scattered(occupancy[id].grants) ? 1 : 0;
}

// Books a job's stay as it ends, and returns the ticks of it that were work.
std::int64_t FleetState::settle_job(int allocation) {
  const Allocation& stay = occupancy[allocation];
  const int job = stay.owner;
  const std::int64_t held = now().ticks - stay.start.ticks, restarting = std::min(held, restart_ticks(job));
  KindAccount& account = outcome.kinds[workload.jobs[job].kind];
  account.held += gpu_time(stay.parts, held);
  account.lost[static_cast<std::size_t>(progress_[job].cause)] += gpu_time(stay.parts, restarting);
  QuotaGroup& group = groups[group_of(job)];
  group.used -= stay.parts;
  if (tracks_running_) group.running.erase(as_evictee(allocation));
  outcome.usage.change(Use::jobs, -stay.parts);
  return held - restarting;
}

void FleetState::vacate(int allocation) {
  if (setup.on_vacate) setup.on_vacate(occupancy[allocation], now());
  occupancy.vacate(allocation);
}

void FleetState::evict(int allocation, Interruption cause) {
  const int job = occupancy[allocation].owner, parts = occupancy[allocation].parts;
  outcome.disturbances += 1 + count_of(occupancy[allocation].grants) / nodes_per_disturbance;
  const std::int64_t worked = settle_job(allocation);
  Progress& progress = progress_[job];
  // Maintenance is announced, so jobs save first. A job whose end falls on this very tick has nothing to lose.
  const double rate = occupancy[allocation].rate;
  const bool done = worked == ticks_for(progress.work_left, rate);
  const std::int64_t unsaved =
      done || cause == Interruption::maintenance ? 0 : worked % ticks_in(setup.checkpoint_interval);
  progress.work_left -= static_cast<std::int64_t>(static_cast<double>(worked - unsaved) * rate);
  vacate(allocation);
  if (done) {
    outcome.jobs[job].state = JobState::finished;
    --jobs_left_;
    return;
  }
  progress.stopped = now();
  progress.cause = cause;
  outcome.kinds[workload.jobs[job].kind].lost[index_of(cause)] += gpu_time(parts, unsaved);
  ++outcome.interruptions[index_of(cause)];
  enqueue(job);
}

void FleetState::burst(int job) {
  dequeue(job, JobState::burst);
  record_wait(job);
  const CoarseInstant end{now().ticks + ticks_left(job, kind_of(job).rate)};
  const CoarseInstant counted_until = workload.horizon ? std::min(end, CoarseInstant{}.after(*workload.horizon)) : end;
  outcome.kinds[workload.jobs[job].kind].cloud += gpu_time(parts_of_job(job), counted_until.ticks - now().ticks);
  outcome.usage.change(Use::cloud, parts_of_job(job));
  events.schedule(end, {FleetEvent::Kind::cloud_job_ends, job});
}

void FleetState::turn_away(int job) {
  if (setup.burst_after && kind_of(job).may_burst) return burst(job);
  dequeue(job, JobState::too_large);
  --jobs_left_;
}

void FleetState::set_aside(int job) {
  if (!room_will_grow_ || (setup.burst_after && kind_of(job).may_burst)) return turn_away(job);
  ++outcome.disturbances;
  groups[group_of(job)].line.leave(seats_[job]);
  set_aside_.emplace(parts_of_job(job), job);
}

void FleetState::recall(int room_now, int most_room) {
  room_will_grow_ = room_now < most_room;
  const auto too_large = set_aside_.upper_bound(most_room);
  for (auto each = too_large; each != set_aside_.end(); ++each) turn_away(each->second);
  set_aside_.erase(too_large, set_aside_.end());
  const auto rest = set_aside_.upper_bound(room_now);
  for (auto each = set_aside_.begin(); each != rest; ++each) {
    const int job = each->second;
    groups[group_of(job)].line.join(seats_[job], expected_ticks(job, kind_of(job).rate));
  }
  set_aside_.erase(set_aside_.begin(), rest);
}

int FleetState::hold_for_service(int service, int parts) {
  ++outcome.disturbances;
  outcome.usage.change(Use::services, parts);
  return occupancy.admit({Tenant::service, service, parts, now(), CoarseInstant::never()},
                         occupancy.pool().node_for_rest(parts));
}

void FleetState::close_node(int node, Tenant reason, CoarseInstant until) {
  ++outcome.disturbances;
  const int id = occupancy.close_node(node, reason, now(), until);
  outcome.usage.change(use_of(reason), occupancy[id].parts);
  events.schedule(until, {FleetEvent::Kind::allocation_ends, id, occupancy[id].generation});
}

void FleetState::end_allocation(int allocation) {
  const Allocation& stay = occupancy[allocation];
  if (stay.tenant == Tenant::job) {
    settle_job(allocation);
    outcome.jobs[stay.owner].state = JobState::finished;
    --jobs_left_;
  } else if (stay.tenant == Tenant::service) {
    outcome.service_time[stay.owner] += gpu_time(stay.parts, now().ticks - stay.start.ticks);
    outcome.usage.change(Use::services, -stay.parts);
  } else {
    outcome.usage.change(use_of(stay.tenant), -stay.parts);
  }
  vacate(allocation);
}

void FleetState::end_cloud_job(int job) {
  outcome.usage.change(Use::cloud, -parts_of_job(job));
  --jobs_left_;
}

void FleetState::close_books() {
  for (int id = 0; id < count_of(occupancy.allocations()); ++id) {
    if (occupancy[id].tenant == Tenant::job) {
      settle_job(id);
      vacate(id);
    } else if (occupancy[id].tenant != Tenant::none) {
      end_allocation(id);
    }
  }
  for (int job = 0; job < count_of(workload.jobs); ++job) {
    if (outcome.jobs[job].state == JobState::waiting) record_wait(job);
  }
}

}  // namespace flopcast::core
