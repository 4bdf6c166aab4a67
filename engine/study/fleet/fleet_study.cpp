#include "engine/study/fleet/fleet_study.hpp"

#include <algorithm>

#include "engine/study/fleet/fleet_findings.hpp"
#include "engine/study/fleet/fleet_result.hpp"
#include "engine/study/fleet/fleet_sizes.hpp"
#include "engine/study/fleet/fleet_speed.hpp"
#include "engine/study/report.hpp"

namespace flopcast::core {
namespace {

UsefulWork useful_work(const Scenario& scenario, const FleetSummary& fleet, Context& context) {
  const Gpu& gpu = scenario.cluster.gpu;
  const double mfu = scenario.demand.mfu ? *scenario.demand.mfu : reference_mfu(scenario, context);
  const Seconds unmodelled = mfu * std::max(Seconds{}, fleet.chain.productive - fleet.simulated_productive);
  return {mfu, fleet.simulated_useful + unmodelled,
          fleet.simulated_useful * gpu.peak(scenario.training.precision) + unmodelled * gpu.peak_bf16};
}

std::optional<int> knee_of(const FleetDetail& fleet, Seconds target_wait) {
  const auto enough = std::ranges::find_if(fleet.sizes, [&](const SizePoint& size) {
    return size.site_carries_it && size.too_large == 0 && size.gpus >= fleet.service_peak &&
           size.waits.p95 <= target_wait;
  });
  return enough == fleet.sizes.end() ? std::nullopt : std::optional(enough->gpus);
}

}  // namespace

FleetResult study_fleet(const Scenario& scenario, const Report& report, const Options& options, Context& context) {
  if (!scenario.demand.simulated()) {
    const double utilization = scenario.demand.utilization.value_or(Demand::assumed_utilization);
    return {.utilization = utilization, .findings = plain_demand_findings(scenario, report, utilization)};
  }
  const FleetWork work(scenario, report, context);
  FleetDetail detail{*work.summary_on(scenario.cluster.gpus, context), work.time_factor(), work.nodes_fail()};
  if (options.depth != Depth::figures) detail.useful = useful_work(scenario, detail, context);
  FleetResult result = fleet_result(scenario.demand, detail);
  result.findings = fleet_findings(scenario, work, detail);
  result.detail = std::make_shared<const FleetDetail>(std::move(detail));
  return result;
}

void price_fleet(const Scenario& scenario, Report& report, const Options& options, Context& context) {
  if (!report.fleet.detail || options.depth == Depth::figures) return;
  FleetDetail detail = *report.fleet.detail;
  for (const TeamUse& team : detail.teams) detail.team_costs.push_back(team.share * report.cost.present_cost_of_owning);
  detail.sizes = study_sizes(scenario, report, context);
  // With bursting, waits are short at any size.
  if (!scenario.demand.burst_after) detail.knee_gpus = knee_of(detail, scenario.demand.target_wait);
  report.fleet.detail = std::make_shared<const FleetDetail>(std::move(detail));
}

}  // namespace flopcast::core
