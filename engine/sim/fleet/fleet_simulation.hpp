#pragma once
#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "engine/sim/core/context.hpp"
#include "engine/sim/fleet/node_room.hpp"
#include "engine/sim/fleet/usage_log.hpp"
#include "models/demand/fleet_load.hpp"

namespace flopcast::core {

struct Allocation;

// The cluster, and the rules by which it is shared.
struct FleetRules {
  NodeLayout layout;
  SchedulerKind scheduler = SchedulerKind::backfill;
  bool preemption = true;
  std::optional<Seconds> burst_after;
  Frequency node_failure_rate;
  double repaired_share = 1;  // of failures; the others only stop the node's jobs
  int spare_nodes = 0;        // beyond the layout; each stands in for one node under repair
  Seconds repair, restart;
  Seconds checkpoint_interval = units::hour;
  std::vector<Maintenance> maintenance;
  std::uint64_t seed = 1;

  auto operator<=>(const FleetRules&) const = default;
};

struct FleetSetup : FleetRules {
  // For those who check the schedule: each stay as it ends, and each reservation as it is made or renewed.
  std::function<void(const Allocation&, CoarseInstant end)> on_vacate;
  std::function<void(int job, CoarseInstant start)> on_reserve;
};

enum class JobState : std::uint8_t { unsubmitted, waiting, running, finished, burst, too_large };

// Why a job was stopped.
enum class Interruption : std::uint8_t { failure, preemption, maintenance };
inline constexpr std::size_t interruption_count = 3;

struct JobOutcome {
  Seconds wait;  // until its first start, at home or in the cloud, or until time ran out
  JobState state = JobState::unsubmitted;
};

// GPU time.
struct KindAccount {
  Seconds held, cloud;
  std::array<Seconds, interruption_count> lost{};  // of `held`: work done again, and restarts
};

struct FleetOutcome {
  std::vector<JobOutcome> jobs;
  std::vector<KindAccount> kinds;
  std::vector<Seconds> service_time;
  UsageLog usage;
  std::array<int, interruption_count> interruptions{};
  int node_failures = 0;
  int multi_node_starts = 0, scattered_starts = 0;
  // Failures, stops of jobs and changes of service, weighted by size: the work of simulating more than the jobs.
  std::int64_t disturbances = 0;
  bool cut_short = false;  // by the limit on those
};

// Jobs arrive, queue, start and end. Throws Cancelled.
FleetOutcome simulate_fleet(const FleetSetup& setup, const FleetLoad& workload, const Context& context);

}  // namespace flopcast::core
