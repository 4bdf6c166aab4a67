#pragma once
#include <memory>
#include <optional>
#include <vector>

#include "engine/sim/core/context.hpp"
#include "engine/study/fleet/fleet_input.hpp"
#include "engine/study/options.hpp"
#include "models/base/finding.hpp"
#include "models/base/units.hpp"

namespace flopcast::core {

struct FleetDetail;
struct MeasuredFleet;

struct PoolUse {
  double utilization = 0;
  double speed = 1;                                       // a GPU's work, over that of one of the first pool
  std::vector<Seconds> owned_by_year, allocated_by_year;  // GPU time, in each year of the horizon
};

struct FleetResult {
  double utilization = 0;  // allocated over owned GPU-hours
  // GPUs in use, at home and in the cloud, at equally likely moments, busiest first. Empty for a plain utilization.
  std::vector<double> demand_curve;
  double burst_share = 0;      // GPU-hours sent to the cloud, over owned GPU-hours
  double inference_share = 0;  // of the hours used, at home and in the cloud; never put on spot
  double shortfall = 0;        // the share of the work that the cluster refuses, or falls behind with
  int jobs_not_run = 0;        // too large, or still waiting at the end
  std::vector<PoolUse> pools;
  std::vector<double> cloud_use_by_year;          // over its mean; empty unless demand grows, or pools come and go
  std::optional<Seconds> p95_wait;                // where jobs are simulated
  std::shared_ptr<const FleetDetail> detail;      // null unless jobs or services are simulated
  std::shared_ptr<const MeasuredFleet> measured;  // null unless use was measured
  Findings findings;
};

FleetResult study_fleet(const FleetInput& input, const Options& options, Context& context);

}  // namespace flopcast::core
