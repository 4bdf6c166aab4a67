#include "engine/sim/fleet/fleet_state.hpp"

#include <algorithm>
#include <cmath>

namespace flopcast::core {
namespace {

constexpr int nodes_per_disturbance = 32;  // moving so many costs about as much as an event

std::int64_t ticks_in(Seconds time) { return CoarseInstant{}.after(time).ticks; }

std::int64_t ticks_for(std::int64_t work, double rate) {
  return rate == 1 ? work : ticks_in(CoarseInstant{work}.since_start() / rate);
}

Seconds gpu_time(int parts, std::int64_t ticks) { return CoarseInstant{ticks}.since_start() * parts / parts_per_gpu; }

Use use_of(Tenant outage) { return outage == Tenant::repair ? Use::failed : Use::maintenance; }

void book_by_year(std::vector<Seconds>& years, int parts, CoarseInstant from, CoarseInstant to) {
  static const std::int64_t year = std::llround(units::year / CoarseInstant{1}.since_start());
  for (std::int64_t index = from.ticks / year; index * year < to.ticks; ++index) {
    if (index >= std::ssize(years)) years.resize(index + 1);
    years[index] += gpu_time(parts, std::min(to.ticks, (index + 1) * year) - std::max(from.ticks, index * year));
  }
}

}  // namespace

FleetState::FleetState(const FleetSetup& fleet_setup, const FleetLoad& fleet_workload)
    : setup(fleet_setup),
      workload(fleet_workload),
      progress_(workload.jobs.size()),
      jobs_left_(count_of(workload.jobs)) {
  outcome.jobs.resize(workload.jobs.size());
  outcome.pools.resize(setup.pools.size(), {std::vector<KindAccount>(workload.kinds.size())});
  outcome.cloud_by_kind.resize(workload.kinds.size());
  outcome.service_time.resize(workload.services.size());
  for (std::size_t job = 0; job < progress_.size(); ++job)
    progress_[job] = {.work_left = ticks_in(workload.jobs[job].duration), .parts = parts_of(workload.jobs[job].gpus)};
  form_groups();
  for (const PoolRules& rules : setup.pools)
    form_lines(*pools.emplace_back(std::make_unique<PoolState>(count_of(pools), rules, setup.seed)));
  const bool ranked =
      std::ranges::adjacent_find(workload.jobs, std::not_equal_to{}, &FleetJob::priority) != workload.jobs.end();
  jobs_may_preempt_ = setup.preemption && (ranked || groups.size() > 1);
  tracks_running_ = jobs_may_preempt_ || !workload.services.empty();
}

Evictee FleetState::as_evictee(const PoolState& pool, int allocation) const {
  const Allocation& stay = pool.occupancy[allocation];
  return {workload.jobs[stay.owner].priority, -stay.start.ticks, allocation};
}

double FleetState::rate_on(const PoolState& pool, int job) const {
  const JobFit& fit = fit_of(job, pool);
  return parts_on(pool, job) > pool.occupancy.room().node_parts() ? fit.rate * fit.nic_factor : fit.rate;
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

void FleetState::start(PoolState& pool, int job, int rest_node) {
  dequeue(job, JobState::running);
  outcome.pools[pool.index].jobs_started += has_started(job) ? 0 : 1;
  record_wait(job);
  const int parts = parts_on(pool, job);
  const double rate = rate_on(pool, job);
  const CoarseInstant expected_end{now().ticks + expected_ticks(job, rate)}, working{now().ticks + restart_ticks(job)};
  const int id = pool.occupancy.admit({Tenant::job, job, parts, now(), expected_end, rate, {}, working}, rest_node);
  groups[group_of(job)].used += parts;
  if (tracks_running_) pool.running[group_of(job)].insert(as_evictee(pool, id));
  outcome.usage.change(Use::jobs, parts);
  if (const std::vector<Grant>& grants = pool.occupancy[id].grants; grants.size() > 1) {
    ++outcome.multi_node_starts;
    outcome.scattered_starts += pool.occupancy.pool().scattered(grants) ? 1 : 0;
    if (pool.rules.uplinks.can_bind()) put_on_fabric(pool, id);
  }
  schedule_end(pool, id);
}

void FleetState::put_on_fabric(PoolState& pool, int allocation) {
  Allocation& stay = pool.occupancy[allocation];
  const JobFit& fit = fit_of(stay.owner, pool);
  nodes_.clear();
  for (const Grant& grant : stay.grants) nodes_.push_back(grant.node);
  pool.fabric.add(allocation, nodes_, fit.traffic);
  stay.slowdown = pool.fabric.slowdown(allocation);
  if (fit.pace) stay.rate *= stay.slowdown.packed;  // its simulated time already holds that
}

void FleetState::note_delay(Allocation& stay) const {
  if (now() <= stay.slowed_since) return;
  stay.delay += static_cast<double>(now().ticks - stay.slowed_since.ticks) * (1 - 1 / stay.slowdown.shared);
  stay.slowed_since = now();
}

// Its delay must be up to date.
void FleetState::schedule_end(PoolState& pool, int allocation) {
  Allocation& stay = pool.occupancy[allocation];
  CoarseInstant end{stay.start.ticks + ticks_left(stay.owner, stay.rate)};
  if (stay.slowdown.shared > 1 || stay.delay > 0) {
    const double left = static_cast<double>(end.ticks - stay.slowed_since.ticks) + stay.delay;
    end = stay.slowed_since.after(std::max(0.0, left) * stay.slowdown.shared * CoarseInstant{1}.since_start());
  }
  if (end > stay.expected_end) pool.occupancy.postpone(allocation, end);
  events.schedule(end, {FleetEvent::Kind::allocation_ends, allocation, pool.index, ++stay.generation});
}

void FleetState::share_fabric(PoolState& pool) {
  // A change too small to see is not worth a new event. It still counts towards the next one.
  constexpr double noticeable = 1e-3;
  if (pool.fabric.is_settled()) return;
  for (const int allocation : pool.fabric.settle()) {
    Allocation& stay = pool.occupancy[allocation];
    const double shared = pool.fabric.slowdown(allocation).shared;
    const bool left_alone = shared == stay.slowdown.alone;
    if (std::abs(shared / stay.slowdown.shared - 1) <= (left_alone ? 0 : noticeable)) continue;
    note_delay(stay);
    stay.slowdown.shared = shared;
    schedule_end(pool, allocation);
  }
}

// Books a job's stay as it ends.
FleetState::Worked FleetState::settle_job(PoolState& pool, int allocation) {
  Allocation& stay = pool.occupancy[allocation];
  const int job = stay.owner;
  const std::int64_t held = now().ticks - stay.start.ticks, restarting = std::min(held, restart_ticks(job));
  Worked worked{held - restarting, held - restarting};
  PoolAccount& books = outcome.pools[pool.index];
  KindAccount& account = books.kinds[workload.jobs[job].kind];
  account.held += gpu_time(stay.parts, held);
  account.lost[index_of(progress_[job].cause)] += gpu_time(stay.parts, restarting);
  book_by_year(books.by_year, stay.parts, stay.start, now());
  books.as_rented += gpu_time(parts_asked(job), held) * (fit_of(job, pool).rate / kind_of(job).cloud_rate);
  if (stay.slowdown.shared > 1 || stay.delay > 0) {
    note_delay(stay);
    worked.undelayed -= std::llround(stay.delay);
    const Seconds work = gpu_time(stay.parts, worked.undelayed), taken = gpu_time(stay.parts, worked.elapsed);
    account.delayed[index_of(NetworkLoss::fabric)] += work * (stay.slowdown.packed - 1);
    account.delayed[index_of(NetworkLoss::scattering)] += work * (stay.slowdown.alone - stay.slowdown.packed);
    account.delayed[index_of(NetworkLoss::contention)] += std::max(Seconds{}, taken - work * stay.slowdown.alone);
  }
  if (stay.grants.size() > 1) pool.fabric.remove(allocation);
  groups[group_of(job)].used -= stay.parts;
  if (tracks_running_) pool.running[group_of(job)].erase(as_evictee(pool, allocation));
  outcome.usage.change(Use::jobs, -stay.parts);
  return worked;
}

void FleetState::vacate(PoolState& pool, int allocation) {
  if (setup.on_vacate) setup.on_vacate(pool.index, pool.occupancy[allocation], now());
  pool.occupancy.vacate(allocation);
}

void FleetState::evict(PoolState& pool, int allocation, Interruption cause) {
  const Allocation& stay = pool.occupancy[allocation];
  const int job = stay.owner, parts = stay.parts;
  outcome.disturbances += 1 + count_of(stay.grants) / nodes_per_disturbance;
  const auto [elapsed, worked] = settle_job(pool, allocation);
  Progress& progress = progress_[job];
  // Maintenance is announced, so jobs save first. A job whose end falls on this very tick has nothing to lose.
  const bool done = worked >= ticks_for(progress.work_left, stay.rate);
  std::int64_t unsaved = done || cause == Interruption::maintenance ? 0 : elapsed % ticks_in(setup.checkpoint_interval);
  if (worked < elapsed)
    unsaved = std::llround(static_cast<double>(unsaved) * static_cast<double>(worked) / static_cast<double>(elapsed));
  progress.work_left -= static_cast<std::int64_t>(static_cast<double>(worked - unsaved) * stay.rate);
  vacate(pool, allocation);
  if (done) {
    outcome.jobs[job].state = JobState::finished;
    --jobs_left_;
    return;
  }
  progress.stopped = now();
  progress.cause = cause;
  outcome.pools[pool.index].kinds[workload.jobs[job].kind].lost[index_of(cause)] += gpu_time(parts, unsaved);
  ++outcome.interruptions[index_of(cause)];
  enqueue(job);
}

Seconds FleetState::book_in_cloud(int parts, CoarseInstant from, CoarseInstant to) {
  if (workload.horizon) to = std::min(to, CoarseInstant{}.after(*workload.horizon));
  book_by_year(outcome.cloud_by_year, parts, from, to);
  return gpu_time(parts, to.ticks - from.ticks);
}

void FleetState::burst(int job) {
  dequeue(job, JobState::burst);
  record_wait(job);
  const CoarseInstant end{now().ticks + ticks_left(job, kind_of(job).cloud_rate)};
  outcome.cloud_by_kind[workload.jobs[job].kind] += book_in_cloud(parts_asked(job), now(), end);
  outcome.usage.change(Use::cloud, parts_asked(job));
  events.schedule(end, {FleetEvent::Kind::cloud_job_ends, job});
}

int FleetState::hold_for_service(PoolState& pool, int service, int parts) {
  ++outcome.disturbances;
  outcome.usage.change(Use::services, parts);
  return pool.occupancy.admit({Tenant::service, service, parts, now(), CoarseInstant::never()},
                              pool.occupancy.pool().node_for_rest(parts));
}

void FleetState::close_node(PoolState& pool, int node, Tenant reason, CoarseInstant until) {
  ++outcome.disturbances;
  const int id = pool.occupancy.close_node(node, reason, now(), until);
  outcome.usage.change(use_of(reason), pool.occupancy[id].parts);
  events.schedule(until, {FleetEvent::Kind::allocation_ends, id, pool.index, pool.occupancy[id].generation});
}

void FleetState::end_allocation(PoolState& pool, int allocation) {
  const Allocation& stay = pool.occupancy[allocation];
  if (stay.tenant == Tenant::job) {
    settle_job(pool, allocation);
    outcome.jobs[stay.owner].state = JobState::finished;
    --jobs_left_;
  } else if (stay.tenant == Tenant::service) {
    const ServiceLoad& service = workload.services[stay.owner];
    const Seconds held = gpu_time(stay.parts, now().ticks - stay.start.ticks);
    PoolAccount& books = outcome.pools[pool.index];
    outcome.service_time[stay.owner] += held;
    books.services += held;
    books.as_rented += held * (service.in_cloud.peak_gpus / service.on[pool.index].peak_gpus);
    book_by_year(books.by_year, stay.parts, stay.start, now());
    outcome.usage.change(Use::services, -stay.parts);
  } else {
    outcome.usage.change(use_of(stay.tenant), -stay.parts);
  }
  vacate(pool, allocation);
}

void FleetState::end_cloud_job(int job) {
  outcome.usage.change(Use::cloud, -parts_asked(job));
  --jobs_left_;
}

void FleetState::close_books() {
  for (const auto& pool : pools) {
    for (int id = 0; id < count_of(pool->occupancy.allocations()); ++id) {
      if (pool->occupancy[id].tenant == Tenant::job) {
        settle_job(*pool, id);
        vacate(*pool, id);
      } else if (pool->occupancy[id].tenant != Tenant::none) {
        end_allocation(*pool, id);
      }
    }
    outcome.links_read += pool->fabric.effort();
  }
  for (int job = 0; job < count_of(workload.jobs); ++job) {
    if (outcome.jobs[job].state == JobState::waiting) record_wait(job);
  }
}

}  // namespace flopcast::core
