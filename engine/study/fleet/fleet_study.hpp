#pragma once
#include <memory>
#include <optional>
#include <vector>

#include "engine/sim/core/context.hpp"
#include "engine/study/fleet/fleet_input.hpp"
#include "engine/study/options.hpp"
#include "models/base/finding.hpp"
#include "models/base/units.hpp"
#include "models/finance/year_of_demand.hpp"

namespace flopcast::core {

struct FleetDetail;

struct FleetResult {
  double utilization = 0;  // allocated over owned GPU-hours
  // GPUs in use, at home and in the cloud, at equally likely moments, busiest first. Empty for a plain utilization.
  std::vector<double> demand_curve;
  double burst_share = 0;                     // GPU-hours sent to the cloud, over owned GPU-hours
  double inference_share = 0;                 // of the hours used, at home and in the cloud; never put on spot
  double shortfall = 0;                       // the share of the work that the cluster refuses, or falls behind with
  int jobs_not_run = 0;                       // too large, or still waiting at the end
  std::vector<YearOfDemand> years;            // where demand grows
  std::optional<Seconds> p95_wait;            // where jobs are simulated
  std::shared_ptr<const FleetDetail> detail;  // null for a plain utilization
  Findings findings;
};

FleetResult study_fleet(const FleetInput& input, const Options& options, Context& context);

}  // namespace flopcast::core
