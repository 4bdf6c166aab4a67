#include "engine/study/fleet/fleet_sizes.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "engine/sim/core/parallel.hpp"
#include "engine/study/fleet/fleet_result.hpp"
#include "engine/study/fleet/fleet_work.hpp"
#include "engine/study/fleet/measured_fleet.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {
namespace {

// About the mean demand, which is where waits turn. None is too small for a job that has nowhere else to go.
std::vector<int> default_sizes(const FleetInput& input, const FleetSummary& fleet) {
  const Demand& demand = input.demand;
  if (fleet.effort > 1 || fleet.span == Seconds{}) return {};
  // A replay that outlasts its submissions because of the queue would understate its own demand.
  Seconds span = fleet.span;
  if (demand.replays()) span = std::min(span, std::max(span - fleet.waits.longest, demand.trace->jobs.back().submit));
  const double mean = (fleet.asked + fleet.services + fleet.unserved) / std::max(span, units::second);
  const double least = std::max(1.0, fleet.service_peak + (demand.burst_after ? 0 : fleet.largest_job));
  // A few long jobs can make the mean look larger than all of them running at once.
  const double all_at_once = fleet.service_peak + 1.0 * fleet.jobs.submitted * fleet.largest_job;
  const double base = std::max(std::min(mean, all_at_once), least);
  const int step = base < input.pool.gpus_per_node ? 1 : input.pool.gpus_per_node;
  std::vector<int> sizes;
  // Jobs that slow each other cost several times as much to simulate.
  const std::vector<double> all = {0.5, 0.75, 1.0, 1.25, 1.5, 1.75, 2.25, 3.0}, few = {0.75, 1.0, 1.5, 2.25};
  for (const double factor : fleet.effort > 0.4 && fleet.network_loss() > Seconds{} ? few : all) {
    const double gpus = std::ceil(factor * base / step) * step;
    const bool too_small = gpus < least || (factor < 0.75 && !demand.burst_after);
    if (!too_small && gpus <= most_gpus) sizes.push_back(static_cast<int>(gpus));
  }
  return sizes;
}

SizePoint priced_size(SizePoint point, const FleetResult& use, const PriceOfSize& price_of) {
  try {
    const SizePrice price = price_of(point.gpus, use);
    point.site_carries_it = price.site_carries_it;
    point.present_cost = price.present_cost;
    point.gpu_rate = price.gpu_rate;
  } catch (const InputError&) {
    point.present_cost.reset();  // the fabric cannot be built at this size; its waits still stand
  }
  return point;
}

SizePoint point_at(const SizingInput& input, const FleetSummary& fleet) {
  const Seconds used = fleet.chain.allocated + fleet.cloud;
  return priced_size({fleet.gpus, fleet.utilization(), fleet.waits, fleet.jobs.too_large, fleet.jobs.waiting,
                      used > Seconds{} ? fleet.cloud / used : 0},
                     fleet_result(input.fleet, fleet), input.price);
}

// In whole nodes: what demand exceeds for these shares of the time.
std::vector<int> sizes_along_curve(const std::vector<double>& busiest_first, int gpus_per_node) {
  std::vector<int> sizes;
  for (const double share : {0.9, 0.75, 0.5, 0.25, 0.1, 0.0}) {
    const double gpus = busiest_first[static_cast<std::size_t>(share * count_of(busiest_first))];
    const int step = gpus < gpus_per_node ? 1 : gpus_per_node;
    const double whole = std::ceil(gpus / step - 1e-9) * step;
    if (whole >= 1 && whole <= most_gpus) sizes.push_back(static_cast<int>(whole));
  }
  return sizes;
}

std::vector<SizePoint> points_of(const SizingInput& input, Context& context) {
  if (input.fleet.has_pools()) return {};
  const std::vector<int>& listed = input.fleet.demand.cluster_sizes;
  std::set<int> wanted = {input.fleet.pool.gpus};
  for (const int gpus : listed.empty() ? default_sizes(input.fleet, input.summary) : listed) wanted.insert(gpus);
  if (wanted.size() == 1) return {};

  const FleetWork work(input.fleet, context);
  const std::vector<int> sizes(wanted.begin(), wanted.end());
  std::vector<SizePoint> points(sizes.size());
  for_each_index(count_of(sizes), [&](int i) { points[i] = point_at(input, *work.summary_on(sizes[i], context)); });
  return points;
}

std::optional<int> knee_of(const std::vector<SizePoint>& sizes, double service_peak, Seconds target_wait) {
  const auto enough = std::ranges::find_if(sizes, [&](const SizePoint& size) {
    return size.site_carries_it && size.too_large == 0 && size.gpus >= service_peak && size.waits.p95 <= target_wait;
  });
  return enough == sizes.end() ? std::nullopt : std::optional(enough->gpus);
}

}  // namespace

FleetSizing study_sizing(const SizingInput& input, Context& context) {
  const Demand& demand = input.fleet.demand;
  FleetSizing sizing{.sizes = points_of(input, context)};
  for (const TeamUse& team : input.summary.teams) sizing.team_costs.push_back(team.share * input.present_cost);
  // With bursting, waits are short at any size.
  if (!demand.burst_after) sizing.knee_gpus = knee_of(sizing.sizes, input.summary.service_peak, demand.target_wait);
  return sizing;
}

FleetSizing study_measured_sizing(const FleetInput& input, const MeasuredFleet& fleet, const PriceOfSize& price) {
  if (input.has_pools()) return {};
  const std::vector<int>& listed = input.demand.cluster_sizes;
  std::set<int> wanted = {input.pool.gpus};
  for (const int gpus : listed.empty() ? sizes_along_curve(fleet.demand_curve, input.pool.gpus_per_node) : listed)
    wanted.insert(gpus);
  if (wanted.size() == 1) return {};
  const std::vector<int> sizes(wanted.begin(), wanted.end());
  FleetSizing sizing{.sizes = std::vector<SizePoint>(sizes.size())};
  for_each_index(count_of(sizes), [&](int i) {
    const FleetResult use = measured_use(input, fleet, sizes[i]);
    sizing.sizes[i] =
        priced_size({.gpus = sizes[i], .utilization = use.utilization, .cloud_share = cloud_share_of(use)}, use, price);
  });
  return sizing;
}

}  // namespace flopcast::core
