#include "engine/study/fleet/fleet_study.hpp"

#include <algorithm>

#include "engine/study/fleet/fleet_findings.hpp"
#include "engine/study/fleet/fleet_result.hpp"
#include "engine/study/fleet/fleet_speed.hpp"
#include "engine/study/fleet/measured_fleet.hpp"

namespace flopcast::core {
namespace {

UsefulWork useful_work(const FleetInput& input, const FleetSummary& fleet, Context& context) {
  UsefulWork work;
  for (std::size_t i = 0; i < fleet.pools.size(); ++i) {
    const PoolSummary& pool = fleet.pools[i];
    const Machine& machine = *input.pools[i];
    const double mfu = input.demand.mfu ? *input.demand.mfu : reference_performance(input.on(machine), context).mfu;
    const Seconds unmodelled = mfu * std::max(Seconds{}, pool.productive - pool.simulated_productive);
    if (i == 0) work.assumed_mfu = mfu;
    work.at_peak += pool.simulated_useful + unmodelled;
    work.flops += pool.simulated_useful * std::max(machine.gpu.peak(input.training.precision), machine.gpu.peak_bf16) +
                  unmodelled * machine.gpu.peak_bf16;
  }
  return work;
}

// The nodes that a service leaves are as busy as those of a cluster about which nothing is known.
FleetResult plain_fleet(const FleetInput& input, Context& context) {
  const double stated = input.demand.utilization.value_or(Demand::assumed_utilization);
  FleetResult fleet{.utilization = stated};
  if (const std::optional<ServiceUse>& service = input.service) {
    const double gpus = input.pool.gpus, others = fleet.utilization * (gpus - service->gpus_held);
    if (!input.demand.utilization) {
      fleet.utilization = (service->mean_gpus + others) / gpus;
      // A part of one node is not for sale, so a hybrid has no curve to follow.
      if (input.pool.nodes() > 1) fleet.demand_curve = service->gpus_by_slice;
      for (double& in_use : fleet.demand_curve) in_use += others;
    }
    fleet.inference_share = std::min(1.0, service->mean_gpus / (fleet.utilization * gpus));
  }
  fleet.findings = plain_demand_findings(input, fleet.utilization);
  Seconds first, all;
  for (const double speed : pool_speeds(input, context)) {
    const Pool& pool = *input.pools[fleet.pools.size()];
    const Seconds owned = pool.gpus * pool.held_between({}, input.horizon);
    if (fleet.pools.empty()) first = owned;
    all += owned;
    fleet.pools.push_back(
        steady_use(pool, pool.gpus, fleet.pools.empty() ? fleet.utilization : stated, speed, input.horizon));
  }
  if (first < all) {
    const double of_first = fleet.utilization * (first / all);
    fleet.utilization = stated + (fleet.utilization - stated) * (first / all);
    fleet.inference_share *= of_first / fleet.utilization;
  }
  return fleet;
}

}  // namespace

FleetResult study_fleet(const FleetInput& input, const Options& options, Context& context) {
  if (input.demand.measured) return study_measured_fleet(input, context);
  if (!input.demand.simulated()) return plain_fleet(input, context);
  const FleetWork work(input, context);
  FleetDetail detail{*work.summary_on(input.pool.gpus, context), work.time_factor(), work.nodes_fail(),
                     work.modelled()};
  if (options.depth != Depth::figures) detail.useful = useful_work(input, detail, context);
  FleetResult result = fleet_result(input, detail);
  result.findings = fleet_findings(input, work, detail);
  result.detail = std::make_shared<const FleetDetail>(std::move(detail));
  return result;
}

}  // namespace flopcast::core
