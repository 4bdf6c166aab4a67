#pragma once
#include <limits>
#include <memory>
#include <vector>
#include "engine/sim/fleet/pool_state.hpp"

namespace flopcast::core {

struct FleetEvent {
  enum class Kind : std::uint8_t {
    patience_ends,
    allocation_ends,
    cloud_job_ends,
    failure,
    spare_returns,
    maintenance,
    service_hour,
    pool_opens,
    pool_closes
  };

  Kind kind = Kind::patience_ends;
  int subject = 0;  // a job, an allocation or a maintenance window
  int pool = 0;
  int generation = 0;
};

// The jobs that share one quota, over all the pools. Teams that have none share a quota of zero, and so always borrow.
struct QuotaGroup {
  int quota = 0, cap = std::numeric_limits<int>::max(), used = 0;  // in parts
};

// Where every job is, and the books. It carries out what the scheduler and the disturbances decide.
class FleetState {
 public:
  FleetState(const FleetSetup& fleet_setup, const FleetLoad& fleet_workload);

  const FleetSetup& setup;
  const FleetLoad& workload;
  EventQueue<CoarseInstant, FleetEvent> events;
  std::vector<std::unique_ptr<PoolState>> pools;
  std::vector<QuotaGroup> groups;
  FleetOutcome outcome;

  CoarseInstant now() const { return events.now(); }
  const JobKind& kind_of(int job) const { return workload.kinds[workload.jobs[job].kind]; }
  const JobFit& fit_of(int job, const PoolState& pool) const { return kind_of(job).on[pool.index]; }
  int parts_asked(int job) const { return progress_[job].parts; }
  int parts_on(const PoolState& pool, int job) const {
    const int gpus = fit_of(job, pool).gpus;
    return gpus > 0 ? gpus * parts_per_gpu : parts_asked(job);
  }
  // The work that one of its GPUs does there. A job goes where that is most.
  double merit(const PoolState& pool, int job) const { return rate_on(pool, job) / parts_on(pool, job); }
  int group_of(int job) const { return group_of_team_[kind_of(job).team]; }
  Evictee as_evictee(const PoolState& pool, int allocation) const;
  bool jobs_may_preempt() const { return jobs_may_preempt_; }
  bool has_started(int job) const { return progress_[job].started; }
  bool may_burst(int job) const { return setup.burst_after && kind_of(job).may_burst; }
  bool stopped_just_now(int job) const { return progress_[job].stopped == now(); }
  bool all_done() const { return jobs_left_ == 0; }

  // Waiting, in fleet_queues.cpp. A job waits for every pool that it has been admitted to.
  void admit(PoolState& pool, int job);
  // For a job that has arrived or was stopped. With no pool, it waits for one to open or is turned away.
  void enqueue(int job);
  // To the cloud, for a job that is waiting or has just arrived.
  void burst(int job);
  // For a waiting job that services leave no room for. If it cannot go to the cloud, it steps out of the pool's queue,
  // so that it holds nobody up, until they shrink.
  void set_aside(PoolState& pool, int job);
  // Of those, puts back the ones that fit in `room_now`, and gives up on those that never will in `most_room`.
  void recall(PoolState& pool, int room_now, int most_room);
  // The job no longer waits for this pool.
  void withdraw(PoolState& pool, int job);

  // Running.
  void start(PoolState& pool, int job, int rest_node);
  void evict(PoolState& pool, int allocation, Interruption cause);
  // Gives the jobs whose neighbours have changed their new pace.
  void share_fabric(PoolState& pool);
  // Returns the allocation. The room must be free.
  int hold_for_service(PoolState& pool, int service, int parts);
  // The node must be empty.
  void close_node(PoolState& pool, int node, Tenant reason, CoarseInstant until);
  void end_allocation(PoolState& pool, int allocation);
  void end_cloud_job(int job);
  // Returns that GPU time, as far as it lies within the horizon.
  Seconds book_in_cloud(int parts, CoarseInstant from, CoarseInstant to);
  // Settles the accounts of whatever still runs or waits.
  void close_books();

 private:
  struct Progress {
    std::int64_t work_left = 0;  // in ticks at a rate of 1, from its last checkpoint
    CoarseInstant stopped = CoarseInstant::never();
    std::uint64_t pools = 0;  // that it is admitted to, a bit each
    int parts = 0;
    Interruption cause = Interruption::failure;  // of the last stop
    bool started = false;
  };
  // In ticks, since a job's restart.
  struct Worked {
    std::int64_t elapsed = 0, undelayed = 0;
  };

  void form_groups();
  void form_lines(PoolState& pool);
  double rate_on(const PoolState& pool, int job) const;
  std::int64_t restart_ticks(int job) const;
  std::int64_t ticks_left(int job, double rate) const;
  // What the scheduler is told: the time limit, where that is the longer.
  std::int64_t expected_ticks(int job, double rate) const;
  void join_line(PoolState& pool, int job);
  void dequeue(int job, JobState state);
  bool awaits_a_pool(int job) const;
  void turn_away(int job);
  void record_wait(int job);
  void put_on_fabric(PoolState& pool, int allocation);
  void note_delay(Allocation& stay) const;
  void schedule_end(PoolState& pool, int allocation);
  Worked settle_job(PoolState& pool, int allocation);
  void vacate(PoolState& pool, int allocation);

  std::vector<int> group_of_team_;
  std::vector<Progress> progress_;
  std::vector<int> nodes_;  // of the job that is starting
  int jobs_left_;
  bool jobs_may_preempt_ = false, tracks_running_ = false;
};

}  // namespace flopcast::core
