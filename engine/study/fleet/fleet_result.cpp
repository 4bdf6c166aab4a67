#include "engine/study/fleet/fleet_result.hpp"

#include <algorithm>
#include <cmath>

namespace flopcast::core {
namespace {

double share_of(Seconds part, Seconds whole) { return whole > Seconds{} ? part / whole : 0; }

int years_in(Seconds horizon) { return std::max(1, static_cast<int>(std::ceil((horizon - units::day) / units::year))); }

Seconds end_of_year(int year, Seconds horizon) {
  return year + 1 == years_in(horizon) ? horizon : (year + 1) * units::year;
}

Seconds in_year(const std::vector<Seconds>& years, int year) {
  return year < count_of(years) ? years[year] : Seconds{};
}

std::vector<double> cloud_use_by_year(const FleetInput& input, const FleetSummary& fleet) {
  const Demand& demand = input.demand;
  const auto grows = [](const DiurnalProfile& profile) { return profile.growth_per_year != 0; };
  const bool varies = demand.trace_fills_horizon || input.has_pools() || std::ranges::any_of(demand.jobs, grows) ||
                      std::ranges::any_of(demand.services, grows);
  if (demand.replays() || !varies) return {};
  std::vector<double> years(years_in(input.horizon), 1);
  for (int year = 0; year < count_of(years) && fleet.cloud > Seconds{}; ++year) {
    const Seconds length = end_of_year(year, input.horizon) - year * units::year;
    years[year] = in_year(fleet.cloud_by_year, year) / fleet.cloud * (fleet.span / length);
  }
  return years;
}

// A replay, or a simulation that was cut short, stands for every year alike.
std::vector<PoolUse> pool_uses(const FleetInput& input, const FleetSummary& fleet) {
  std::vector<PoolUse> uses;
  for (const PoolSummary& pool : fleet.pools) {
    const Pool& given = *input.pools[uses.size()];
    const int gpus = input.has_pools() ? given.gpus : fleet.gpus;  // a lone pool is also tried at other sizes
    PoolUse& use = uses.emplace_back(
        steady_use(given, gpus, std::min(1.0, share_of(pool.allocated, pool.owned)), pool.speed, input.horizon));
    if (input.demand.replays() || fleet.cut_short) continue;
    for (int year = 0; year < count_of(use.allocated_by_year); ++year)
      use.allocated_by_year[year] = std::min(use.owned_by_year[year], in_year(pool.allocated_by_year, year));
  }
  return uses;
}

// A replay runs every job in the end, so there a cluster that falls behind shows in how late it ends.
double shortfall_of(const Demand& demand, const FleetSummary& fleet) {
  const double refused = share_of(fleet.asked_by_too_large + fleet.asked_by_waiting + fleet.unserved,
                                  fleet.asked + fleet.services + fleet.unserved);
  const Seconds late = demand.replays() ? fleet.span - fleet.last_end_unqueued - demand.target_wait : Seconds{};
  return 1 - (1 - refused) * (1 - share_of(std::max(Seconds{}, late), fleet.span));
}

}  // namespace

PoolUse steady_use(const HoldingPeriod& holding, int gpus, double utilization, double speed, Seconds horizon) {
  PoolUse use{utilization, speed};
  for (int year = 0; year < years_in(horizon); ++year) {
    use.owned_by_year.push_back(gpus * holding.held_between(year * units::year, end_of_year(year, horizon)));
    use.allocated_by_year.push_back(utilization * use.owned_by_year.back());
  }
  return use;
}

FleetResult fleet_result(const FleetInput& input, const FleetSummary& fleet) {
  return {.utilization = fleet.utilization(),
          .demand_curve = fleet.demand_curve,
          .burst_share = share_of(fleet.cloud, fleet.chain.owned),
          .inference_share = share_of(fleet.services_anywhere, fleet.chain.allocated + fleet.cloud),
          .shortfall = shortfall_of(input.demand, fleet),
          .jobs_not_run = fleet.jobs.too_large + fleet.jobs.waiting,
          .pools = pool_uses(input, fleet),
          .cloud_use_by_year = cloud_use_by_year(input, fleet),
          .p95_wait = fleet.waits.jobs > 0 ? std::optional(fleet.waits.p95) : std::nullopt};
}

}  // namespace flopcast::core
