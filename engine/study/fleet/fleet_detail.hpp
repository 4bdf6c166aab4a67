#pragma once
#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <numeric>
#include "engine/sim/fleet/fleet_simulation.hpp"
#include "engine/study/fleet/modelled_work.hpp"

// What a simulated fleet did. Every `Seconds` that is neither a wait nor the span is GPU time.
namespace flopcast::core {

struct Waits {
  int jobs = 0;
  Seconds mean, p50, p95, longest;
};

struct SizeWaits {
  int least_gpus = 0, most_gpus = 0;  // both zero for slices of a GPU
  Waits waits;
};

struct TeamUse {
  std::string name;
  Waits waits;
  Seconds used;      // at home and in the cloud
  double share = 0;  // of all that was used
};

// From owned to productive GPU time. Each stage is the one before it, less the losses between them.
struct HoursChain {
  Seconds owned;
  Seconds failed, maintenance;
  Seconds available;
  Seconds unwanted, stranded;
  Seconds allocated;
  std::array<Seconds, interruption_count> redone{};
  std::array<Seconds, network_loss_count> network{};
  Seconds run_overhead;  // checkpoints and failures within simulated runs
  Seconds productive;
};

struct JobCounts {
  int submitted = 0, finished = 0, burst = 0, too_large = 0, running = 0, waiting = 0;
};

// Mean GPUs in equal stretches of the span.
struct UsageHistory {
  std::vector<double> owned, allocated, services, cloud, down, waiting;
};

struct PoolSummary {
  Seconds owned, allocated, services;
  std::vector<Seconds> allocated_by_year;
  int jobs = 0;      // that first started there
  double speed = 1;  // at the work that it did, over the first pool's
  Seconds productive;
  Seconds simulated_productive, simulated_useful;  // of jobs that name a model; useful is productive times MFU
};

struct FleetSummary {
  int gpus = 0;  // the most at once
  int largest_pool = 0;
  std::vector<PoolSummary> pools;
  Seconds span;
  Seconds last_submission, last_end_unqueued;  // the second, if no job had to wait
  bool cut_short = false;
  double effort = 0;  // of simulating it, over the most that is worth repeating at other sizes

  JobCounts jobs;
  Seconds asked;  // by all the jobs, whatever became of them
  Seconds asked_by_too_large, asked_by_waiting;
  std::map<int, Seconds> asked_by_size;  // by whole GPUs, of the jobs that were let in
  double largest_job = 0;                // GPUs
  Waits waits;
  std::vector<SizeWaits> waits_by_size;
  std::vector<TeamUse> teams;  // the busiest first

  HoursChain chain;
  Seconds simulated_productive;  // of jobs that name a model
  double network_slowdown = 1;   // jobs' time, over their time alone and packed
  Seconds services, unserved, cloud;
  Seconds services_anywhere;  // at home and in the cloud
  std::vector<Seconds> cloud_by_year;
  double service_peak = 0;  // GPUs wanted
  std::array<int, interruption_count> interruptions{};
  int node_failures = 0;
  std::optional<double> scattered_share;  // of multi-node starts

  UsageHistory history;
  std::vector<double> demand_curve;
  std::vector<double> demand_history;  // GPUs in use anywhere, at evenly spaced moments of the span

  Seconds network_loss() const { return std::accumulate(chain.network.begin(), chain.network.end(), Seconds{}); }
  double utilization() const { return chain.owned > Seconds{} ? chain.allocated / chain.owned : 0; }
};

FleetSummary summarize_fleet(const FleetRules& rules, const FleetLoad& workload, const FleetOutcome& outcome);

struct UsefulWork {
  double assumed_mfu = 0;  // of work that names no model
  Seconds at_peak;         // the GPU time that it would take at the dense peak
  Flops flops;
};

struct FleetDetail : FleetSummary {
  double time_factor = 1;  // of durations measured on demand.measured_on
  bool failures = false;
  ModelledWork modelled;

  std::optional<UsefulWork> useful;  // beyond the depth of figures
};

}  // namespace flopcast::core
