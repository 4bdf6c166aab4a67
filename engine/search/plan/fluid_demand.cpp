#include "engine/search/plan/fluid_demand.hpp"

#include <cmath>
#include <numeric>
#include "engine/study/fleet/fleet_detail.hpp"

namespace flopcast::core {
namespace {

int year_at(Seconds time, const FleetResult& fleet) {
  return std::min(static_cast<int>(time / units::year), count_of(fleet.pools.front().owned_by_year) - 1);
}

double mean_speed_in(int year, const FleetResult& fleet) {
  Seconds hours, work;
  for (const PoolUse& pool : fleet.pools) {
    hours += pool.allocated_by_year[year];
    work += pool.speed * pool.allocated_by_year[year];
  }
  return hours > Seconds{} ? work / hours : 1;
}

}  // namespace

FluidDemand::FluidDemand(SharedDesign simulated) : simulated_(std::move(simulated)) {
  const FleetResult& fleet = simulated_->report.fleet;
  const UsageHistory& history = fleet.detail->history;
  const Seconds stretch = simulated_->scenario.finance.horizon / count_of(history.allocated);
  for (int i = 0; i < count_of(history.allocated); ++i)
    demand_.push_back(history.allocated[i] * mean_speed_in(year_at((i + 0.5) * stretch, fleet), fleet) +
                      history.cloud[i]);
  double soft = 1, sharp = 256;
  for (int halving = 0; halving < 12; ++halving) {
    sharpness_ = std::sqrt(soft * sharp);
    (fleet_on(*simulated_, sharpness_).burst_share > fleet.burst_share ? soft : sharp) = sharpness_;
  }
}

// At the simulated work for a GPU that has done some, and otherwise at the reference job.
std::vector<double> FluidDemand::speeds_on(const Design& design) const {
  const Pools known = simulated_->scenario.pools();
  std::vector<double> speeds;
  for (const Pool* pool : design.scenario.pools()) {
    const std::size_t own = speeds.size();
    const auto is_alike = [pool](const Pool* other) {
      return other->gpu == pool->gpu && other->power_cap == pool->power_cap;
    };
    const auto alike = own < known.size() && is_alike(known[own]) ? known.begin() + std::ssize(speeds)
                                                                  : std::ranges::find_if(known, is_alike);
    speeds.push_back(alike == known.end() ? design.report.fleet.pools[own].speed
                                          : simulated_->report.fleet.pools[alike - known.begin()].speed);
  }
  return speeds;
}

FleetResult FluidDemand::fleet_on(const Design& design, double sharpness) const {
  const Pools pools = design.scenario.pools();
  const std::vector<double> speeds = speeds_on(design);
  const Seconds horizon = design.scenario.finance.horizon, stretch = horizon / count_of(demand_);
  FleetResult fleet{.pools = design.report.fleet.pools};
  for (std::size_t i = 0; i < pools.size(); ++i) {
    fleet.pools[i].speed = speeds[i];
    std::ranges::fill(fleet.pools[i].allocated_by_year, Seconds{});
  }
  std::vector<Seconds> rented(fleet.pools.front().owned_by_year.size()), lengths(rented.size());
  Seconds owned;
  for (int point = 0; point < count_of(demand_); ++point) {
    const auto held = [&](std::size_t i) {
      return pools[i]->gpus * pools[i]->held_between(point * stretch, (point + 1) * stretch);
    };
    Seconds capacity;
    for (std::size_t i = 0; i < pools.size(); ++i) capacity += speeds[i] * held(i);
    const Seconds wanted = demand_[point] * stretch, less = std::min(wanted, capacity),
                  more = std::max(wanted, capacity);
    const Seconds served =
        less > Seconds{} ? less / std::pow(1 + std::pow(less / more, sharpness), 1 / sharpness) : less;
    const int year = year_at((point + 0.5) * stretch, fleet);
    for (std::size_t i = 0; i < pools.size(); ++i) {
      owned += held(i);
      if (served > Seconds{}) fleet.pools[i].allocated_by_year[year] += served / capacity * held(i);
    }
    rented[year] += wanted - served;
    lengths[year] += stretch;
  }
  const Seconds in_all = std::accumulate(rented.begin(), rented.end(), Seconds{});
  fleet.burst_share = in_all / owned;
  for (const PoolUse& pool : fleet.pools)
    fleet.utilization +=
        std::accumulate(pool.allocated_by_year.begin(), pool.allocated_by_year.end(), Seconds{}) / owned;
  for (std::size_t year = 0; year < rented.size(); ++year)
    fleet.cloud_use_by_year.push_back(rented[year] > Seconds{} ? rented[year] / in_all * (horizon / lengths[year]) : 0);
  return fleet;
}

Usd FluidDemand::cost_on(const Design& priced, Context& context) const {
  const Report& report = priced.report;
  const CostInput input = cost_input(priced, report, fleet_on(priced, sharpness_), report.pools, report.site, context);
  return study_cost(input, {Depth::figures}, context).present_cost_of_owning;
}

}  // namespace flopcast::core
