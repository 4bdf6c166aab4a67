#pragma once
#include <limits>
#include <map>
#include <set>
#include <vector>

#include "engine/sim/fleet/fleet_simulation.hpp"
#include "engine/sim/fleet/job_queue.hpp"
#include "engine/sim/fleet/occupancy.hpp"

namespace flopcast::core {

struct FleetEvent {
  enum class Kind {
    arrival,
    patience_ends,
    allocation_ends,
    cloud_job_ends,
    failure,
    spare_returns,
    maintenance,
    service_hour
  };
  Kind kind = Kind::arrival;
  int subject = 0;  // a job, an allocation or a maintenance window
  int generation = 0;
};

// A running job, in the order in which jobs are stopped: the lowest priority first, and of those the newest.
struct Evictee {
  int priority = 0;
  std::int64_t newness = 0;
  int allocation = 0;
  auto operator<=>(const Evictee&) const = default;
};

// The jobs that share one quota. Teams that have none share a quota of zero, and so always borrow.
struct QuotaGroup {
  JobQueue line;
  int quota = 0, cap = std::numeric_limits<int>::max(), used = 0;  // in parts
  std::set<Evictee> running;                                       // kept only if something may stop them
};

// Where every job is, and the books. It carries out what the scheduler and the disturbances decide.
class FleetState {
 public:
  FleetState(const FleetSetup& fleet_setup, const FleetLoad& fleet_workload);

  const FleetSetup& setup;
  const FleetLoad& workload;
  EventQueue<CoarseInstant, FleetEvent> events;
  Occupancy occupancy;
  std::vector<QuotaGroup> groups;
  FleetOutcome outcome;

  CoarseInstant now() const { return events.now(); }
  const JobKind& kind_of(int job) const { return workload.kinds[workload.jobs[job].kind]; }
  int parts_of_job(int job) const { return parts_of(workload.jobs[job].gpus); }
  int group_of(int job) const { return group_of_team_[kind_of(job).team]; }
  Evictee as_evictee(int allocation) const;
  bool jobs_may_preempt() const { return jobs_may_preempt_; }
  bool has_started(int job) const { return progress_[job].started; }
  bool stopped_just_now(int job) const { return progress_[job].stopped == now(); }
  bool all_done() const { return jobs_left_ == 0; }

  void enqueue(int job);
  void start(int job, int rest_node);
  void evict(int allocation, Interruption cause);
  // For a job that is waiting or has just arrived.
  void burst(int job);
  // To the cloud if it may go there, and otherwise off the books.
  void turn_away(int job);

  // For a waiting job that services leave no room for. If it cannot go to the cloud, it steps out of the queue, so that
  // it holds nobody up, until they shrink.
  void set_aside(int job);
  // Of those, puts back the ones that fit in `room_now`, and turns away those that never will in `most_room`.
  void recall(int room_now, int most_room);
  // Returns the allocation. The room must be free.
  int hold_for_service(int service, int parts);
  // The node must be empty.
  void close_node(int node, Tenant reason, CoarseInstant until);

  void end_allocation(int allocation);
  void end_cloud_job(int job);
  // Settles the accounts of whatever still runs or waits.
  void close_books();

 private:
  struct Progress {
    std::int64_t work_left = 0;  // in ticks at a rate of 1, from its last checkpoint
    CoarseInstant stopped = CoarseInstant::never();
    Interruption cause = Interruption::failure;  // of the last stop
    bool started = false;
  };

  void form_groups();
  std::int64_t restart_ticks(int job) const;
  std::int64_t ticks_left(int job, double rate) const;
  // What the scheduler is told: the time limit, where that is the longer.
  std::int64_t expected_ticks(int job, double rate) const;
  void dequeue(int job, JobState state);
  void record_wait(int job);
  std::int64_t settle_job(int allocation);
  void vacate(int allocation);

  std::vector<int> group_of_team_;
  std::vector<JobQueue::Seat> seats_;
  std::vector<Progress> progress_;
  std::multimap<int, int> set_aside_;  // jobs, by their parts
  int jobs_left_;
  bool room_will_grow_ = false;  // when the services shrink
  bool jobs_may_preempt_ = false, tracks_running_ = false;
};

}  // namespace flopcast::core
