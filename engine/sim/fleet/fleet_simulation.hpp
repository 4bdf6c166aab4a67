#pragma once
#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "engine/sim/core/context.hpp"
#include "engine/sim/fleet/node_room.hpp"
#include "engine/sim/fleet/uplink_tiers.hpp"
#include "engine/sim/fleet/usage_log.hpp"
#include "models/demand/fleet_load.hpp"

namespace flopcast::core {

struct Allocation;

struct PoolRules {
  NodeLayout layout;
  int spare_nodes = 0;  // beyond the layout; each stands in for one node under repair
  UplinkTiers uplinks;
  Seconds start;
  std::optional<Seconds> end;
  double speed = 1;  // of a GPU at usual work, over the first pool's

  auto operator<=>(const PoolRules&) const = default;
};

// The pools, and the rules by which they are shared.
struct FleetRules {
  std::vector<PoolRules> pools = {{}};
  SchedulerKind scheduler = SchedulerKind::backfill;
  bool preemption = true;
  std::optional<Seconds> burst_after;
  Frequency node_failure_rate;
  double repaired_share = 1;  // of failures; the others only stop the node's jobs
  Seconds repair, restart;
  Seconds checkpoint_interval = units::hour;
  std::vector<Maintenance> maintenance;
  std::uint64_t seed = 1;

  auto operator<=>(const FleetRules&) const = default;
};

struct FleetSetup : FleetRules {
  // For those who check the schedule: each stay as it ends, and each reservation as it is made or renewed.
  std::function<void(int pool, const Allocation&, CoarseInstant end)> on_vacate;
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

// What holds a job up on the network: the fabric itself, were it alone and packed; where its nodes are; and other jobs.
enum class NetworkLoss : std::uint8_t { fabric, scattering, contention };
inline constexpr std::size_t network_loss_count = 3;

// GPU time, of one kind of job on one pool.
struct KindAccount {
  Seconds held;
  std::array<Seconds, interruption_count> lost{};     // of `held`: work done again, and restarts
  std::array<Seconds, network_loss_count> delayed{};  // of `held` too
};

// GPU time.
struct PoolAccount {
  std::vector<KindAccount> kinds;
  std::vector<Seconds> by_year;  // held by jobs and services
  Seconds services;
  Seconds as_rented;  // what all that it did would take in the cloud
  int jobs_started = 0;
};

struct FleetOutcome {
  std::vector<JobOutcome> jobs;
  std::vector<PoolAccount> pools;
  // GPU time.
  std::vector<Seconds> cloud_by_kind, cloud_by_year;
  std::vector<Seconds> service_time;  // at home and in the cloud
  UsageLog usage;
  std::array<int, interruption_count> interruptions{};
  int node_failures = 0;
  int multi_node_starts = 0, scattered_starts = 0;
  // Failures, stops of jobs and changes of service, weighted by size: the work of simulating more than the jobs.
  std::int64_t disturbances = 0;
  bool cut_short = false;       // by the limit on those
  std::int64_t links_read = 0;  // the work of sharing the fabric
};

// Jobs arrive, queue, start and end. Throws Cancelled.
FleetOutcome simulate_fleet(const FleetSetup& setup, const FleetLoad& workload, const Context& context);

}  // namespace flopcast::core
