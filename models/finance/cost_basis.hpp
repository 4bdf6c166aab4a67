#pragma once
#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "models/finance/purchase.hpp"
#include "models/hardware/holding_period.hpp"

namespace flopcast::core {

// More instances do not speed up a job that keeps losing its work. Below this share kept it takes over ten times as
// long, and spot is no option.
inline constexpr double least_spot_goodput = 0.1;

// Keeps a load of just so many replicas from rounding up to one more.
inline constexpr double replica_slack = 1e-9;

struct TrainingRun {
  int gpus = 0;
  Seconds time;
  double tokens = 0, mfu = 0, goodput = 0;
};

// A service that was simulated at its peak.
struct ServiceBasis {
  Frequency output_rate;  // of tokens
  double input_per_output = 0, cached_share = 0;
  double replica_gpus = 1;
  int node_gpus = 1;
  double replicas_needed = 1;      // the load, over what one replica can take
  int least_replicas = 1;          // that run at any load
  std::vector<double> load_curve;  // over the peak, in equally likely slices, busiest first; empty for a flat load
  double time_share = 1;           // for which it runs

  // At a share of the peak.
  double replicas_at(double load) const {
    return std::max<double>(least_replicas, std::ceil(replicas_needed * load - replica_slack));
  }
};

// Paid for at the end of its first month, and sold at the end of its last or at the horizon, whichever is first.
struct PoolBasis {
  int gpus = 0;
  Purchase purchase;  // of one that is already owned, what it would cost new
  std::string name;
  HoldingPeriod holding;
  std::optional<Usd> market_value;
  std::optional<double> release_year;
  double speed = 1;  // a GPU's work, over that of one of the first pool
  Watts busy_power, idle_power, peak_power;
  std::vector<double> use_by_year;  // its utilization over the cluster's; empty if that is always 1
};

// What the design and the simulations hand to finance. GPUs are counted as the first pool's that do as much work.
struct CostBasis {
  std::vector<PoolBasis> pools;
  double utilization = 1, burst_share = 0, inference_share = 0;
  std::vector<double> demand_curve;       // GPUs in use, busiest first; empty for a plain utilization
  std::vector<double> term_curve;         // likewise within one term of a reservation, in any unit
  std::vector<double> cloud_use_by_year;  // over its mean; empty for steady demand
  Provenance utilization_source;
  Watts peak_power;  // in the fullest month
  double pue = 1;
  Bytes storage;
  double spot_goodput = 1;
  double rented_gpu_speed = 1;
  std::optional<TrainingRun> run;
  std::optional<ServiceBasis> service;

  // Anything but one pool, bought in month 0 and kept to the horizon.
  bool has_pools() const { return pools.size() > 1 || pools.front().holding.dated(); }
  double mean_gpus(Seconds horizon) const {
    double mean = 0;
    for (const PoolBasis& pool : pools)
      mean += pool.gpus * pool.speed * (pool.holding.held_between({}, horizon) / horizon);
    return mean;
  }
};

}  // namespace flopcast::core
