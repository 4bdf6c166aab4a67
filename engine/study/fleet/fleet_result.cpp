#include "engine/study/fleet/fleet_result.hpp"

#include <algorithm>
#include <cmath>

namespace flopcast::core {
namespace {

double share_of(Seconds part, Seconds whole) { return whole > Seconds{} ? part / whole : 0; }

// Between two shares of the span.
double mean_of(const std::vector<double>& history, double from, double to) {
  const double count = count_of(history);
  double sum = 0;
  for (int i = 0; i < count; ++i)
    sum += history[i] * std::max(0.0, std::min(to, (i + 1) / count) - std::max(from, i / count));
  return sum / (to - from);
}

std::vector<YearOfDemand> years_of(const Demand& demand, const FleetSummary& fleet) {
  const auto grows = [](const DiurnalProfile& profile) { return profile.growth_per_year != 0; };
  if (demand.trace || (std::ranges::none_of(demand.jobs, grows) && std::ranges::none_of(demand.services, grows)))
    return {};
  std::vector<YearOfDemand> years;
  for (Seconds start; start + units::day < fleet.span; start += units::year) {
    const auto over_mean = [&](const std::vector<double>& history) {
      const double mean = mean_of(history, 0, 1);
      return mean > 0 ? mean_of(history, start / fleet.span, std::min(1.0, (start + units::year) / fleet.span)) / mean
                      : 1;
    };
    years.push_back({over_mean(fleet.history.allocated), over_mean(fleet.history.cloud)});
  }
  return years;
}

// A replay runs every job in the end, so there a cluster that falls behind shows in how late it ends.
double shortfall_of(const Demand& demand, const FleetSummary& fleet) {
  const double refused = share_of(fleet.asked_by_too_large + fleet.asked_by_waiting + fleet.unserved,
                                  fleet.asked + fleet.services + fleet.unserved);
  const Seconds late = demand.trace ? fleet.span - fleet.last_end_unqueued - demand.target_wait : Seconds{};
  return 1 - (1 - refused) * (1 - share_of(std::max(Seconds{}, late), fleet.span));
}

}  // namespace

FleetResult fleet_result(const Demand& demand, const FleetSummary& fleet) {
  return {.utilization = fleet.utilization(),
          .demand_curve = fleet.demand_curve,
          .burst_share = share_of(fleet.cloud, fleet.chain.owned),
          .inference_share = share_of(fleet.services, fleet.chain.allocated + fleet.cloud),
          .shortfall = shortfall_of(demand, fleet),
          .jobs_not_run = fleet.jobs.too_large + fleet.jobs.waiting,
          .years = years_of(demand, fleet),
          .p95_wait = fleet.waits.jobs > 0 ? std::optional(fleet.waits.p95) : std::nullopt};
}

}  // namespace flopcast::core
