#include "engine/study/fleet/fleet_sizes.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "engine/study/fleet/fleet_result.hpp"
#include "engine/study/parallel.hpp"
#include "engine/study/report.hpp"
#include "models/scenario/scenario.hpp"

namespace flopcast::core {
namespace {

// About the mean demand, which is where waits turn. None is too small for a job that has nowhere else to go.
std::vector<int> default_sizes(const Scenario& scenario, const FleetSummary& fleet) {
  const Demand& demand = scenario.demand;
  if (fleet.long_to_simulate || fleet.span == Seconds{}) return {};
  // A replay that outlasts its submissions because of the queue would understate its own demand.
  Seconds span = fleet.span;
  if (demand.trace) span = std::min(span, std::max(span - fleet.waits.longest, demand.trace->jobs.back().submit));
  const double mean = (fleet.asked + fleet.services + fleet.unserved) / std::max(span, units::second);
  const double least = std::max(1.0, fleet.service_peak + (demand.burst_after ? 0 : fleet.largest_job));
  // A few long jobs can make the mean look larger than all of them running at once.
  const double all_at_once = fleet.service_peak + 1.0 * fleet.jobs.submitted * fleet.largest_job;
  const double base = std::max(std::min(mean, all_at_once), least);
  const int step = base < scenario.cluster.gpus_per_node ? 1 : scenario.cluster.gpus_per_node;
  std::vector<int> sizes;
  for (const double factor : {0.5, 0.75, 1.0, 1.25, 1.5, 1.75, 2.25, 3.0}) {
    const double gpus = std::ceil(factor * base / step) * step;
    const bool too_small = gpus < least || (factor < 0.75 && !demand.burst_after);
    if (!too_small && gpus <= most_gpus) sizes.push_back(static_cast<int>(gpus));
  }
  return sizes;
}

// Faults belong to one size of cluster, so they are left out of all. What was contracted or quoted scales with it.
Scenario resized(const Scenario& scenario, int gpus) {
  const Finance& finance = scenario.finance;
  Document document{.own = scenario.document.merged(), .path = scenario.document.path};
  document.set("cluster.gpus", gpus);
  document.set("training.gpus", std::min(gpus, scenario.training.gpus));
  document.set("cluster.faults", {});
  if (finance.quote) document.set("finance.quote_gpus", finance.quote_gpus.value_or(scenario.cluster.gpus));
  if (finance.contracted_power)
    document.set("finance.contracted_kw", *finance.contracted_power / units::kilowatt * gpus / scenario.cluster.gpus);
  return resolve(document, *scenario.library);
}

// The step and the run stay as they are: the job keeps its GPUs.
Report priced_at(const Scenario& scenario, Report report, const FleetSummary& fleet, Context& context) {
  const Scenario other = resized(scenario, fleet.gpus);
  report.servers = server_bill(other.cluster);
  report.fabric = summarize_fabric(other.cluster, needs_storage_network(other));
  report.site = study_site(other, report);
  report.fleet = fleet_result(scenario.demand, fleet);
  report.cost = study_cost(other, report, {Depth::figures}, context);
  return report;
}

SizePoint point_at(const Scenario& scenario, const Report& report, const FleetSummary& fleet, Context& context) {
  const Seconds used = fleet.chain.allocated + fleet.cloud;
  SizePoint point{fleet.gpus,           fleet.utilization(), fleet.waits,
                  fleet.jobs.too_large, fleet.jobs.waiting,  used > Seconds{} ? fleet.cloud / used : 0};
  try {
    const Report priced = priced_at(scenario, report, fleet, context);
    point.site_carries_it = std::ranges::count(priced.site.findings, "site_power", &Finding::code) == 0;
    point.present_cost = priced.cost.present_cost_of_owning;
    point.gpu_rate = priced.cost.owned_gpu_rate;
  } catch (const InputError&) {
    point.present_cost.reset();  // the fabric cannot be built at this size; its waits still stand
  }
  return point;
}

}  // namespace

std::vector<SizePoint> study_sizes(const Scenario& scenario, const Report& report, Context& context) {
  const std::vector<int>& listed = scenario.demand.cluster_sizes;
  std::set<int> wanted = {scenario.cluster.gpus};
  for (const int gpus : listed.empty() ? default_sizes(scenario, *report.fleet.detail) : listed) wanted.insert(gpus);
  if (wanted.size() == 1) return {};

  const FleetWork work(scenario, report, context);
  const std::vector<int> sizes(wanted.begin(), wanted.end());
  std::vector<SizePoint> points(sizes.size());
  for_each_index(count_of(sizes),
                 [&](int i) { points[i] = point_at(scenario, report, *work.summary_on(sizes[i], context), context); });
  return points;
}

}  // namespace flopcast::core
