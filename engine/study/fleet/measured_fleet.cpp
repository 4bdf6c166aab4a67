#include "engine/study/fleet/measured_fleet.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/study/fleet/fleet_result.hpp"
#include "engine/study/fleet/fleet_speed.hpp"
#include "engine/study/fleet/usage_findings.hpp"

namespace flopcast::core {
namespace {

constexpr int measured_curve_points = 500;
// Fragments and repairs keep a fleet with a queue from ever reaching all of its GPUs.
constexpr double nearly_all_gpus = 0.95;

double gpus_for_one(const FleetInput& input, const MatchedGpu& measured, Context& context) {
  const Machine& pool = input.pool;
  const std::optional<Watts>& cap = input.demand.measured_power_cap;
  const bool alike = measured.gpu == pool.gpu && pool.power_cap == cap.value_or(pool.gpu.tdp);
  if (alike || measured.by == MatchedGpu::By::nothing) return 1;
  return time_factor(input, measured.gpu, cap, context);
}

double share_of_time_full(const UsageCurve& curve) {
  if (!curve.gpus) return 0;
  double full = 0;
  for (std::size_t i = 0; i < curve.times.size(); ++i) {
    double in_use = 0;
    for (const ModelUsage& model : curve.models) in_use += model.in_use[i];
    full += in_use >= nearly_all_gpus * *curve.gpus ? 1 : 0;
  }
  return full / count_of(curve.times);
}

int months_measured_over(Seconds horizon) {
  return std::max(1, static_cast<int>(std::ceil(horizon / units::month - 1e-9)));
}

double usage_growth_in(const Demand& demand, int month) {
  return DiurnalProfile{.growth_per_year = demand.usage_growth}.growth((month + 0.5) * units::month);
}

// The mean of the demand that so many GPUs can hold.
class HeldDemand {
 public:
  explicit HeldDemand(const std::vector<double>& ascending) : ascending_(ascending), sums_(ascending.size() + 1) {
    std::partial_sum(ascending.begin(), ascending.end(), sums_.begin() + 1);
  }

  double within(double gpus) const {
    const auto below = static_cast<int>(std::ranges::lower_bound(ascending_, gpus) - ascending_.begin());
    return (sums_[below] + gpus * (count_of(ascending_) - below)) / count_of(ascending_);
  }
  double all() const { return sums_.back() / count_of(ascending_); }

 private:
  const std::vector<double>& ascending_;
  std::vector<double> sums_;
};

struct FilledPools {
  std::vector<PoolUse> pools;
  std::vector<Seconds> cloud_by_year;
};

FilledPools fill_pools(const FleetInput& input, const MeasuredFleet& fleet, int first_gpus) {
  const auto gpus_of = [&](std::size_t pool) { return pool == 0 ? first_gpus : input.pools[pool]->gpus; };
  FilledPools filled;
  for (std::size_t pool = 0; pool < input.pools.size(); ++pool)
    filled.pools.push_back(steady_use(*input.pools[pool], gpus_of(pool), 0, fleet.speeds[pool], input.horizon));
  filled.cloud_by_year.resize(filled.pools.front().owned_by_year.size());
  const HeldDemand demand(fleet.ascending);
  for (int month = 0; month < months_measured_over(input.horizon); ++month) {
    const int year = std::min(month / 12, count_of(filled.cloud_by_year) - 1);
    const Seconds length = std::min(units::month, input.horizon - month * units::month);
    const double growth = usage_growth_in(input.demand, month);
    double capacity = 0, held = 0;
    for (std::size_t pool = 0; pool < input.pools.size(); ++pool) {
      if (!input.pools[pool]->held_in(month)) continue;
      capacity += gpus_of(pool) * fleet.speeds[pool];
      const double more = growth * demand.within(capacity / growth) - held;
      filled.pools[pool].allocated_by_year[year] += more / fleet.speeds[pool] * length;
      held += more;
    }
    if (capacity < growth * fleet.ascending.back())
      filled.cloud_by_year[year] += std::max(0.0, growth * demand.all() - held) * length;
  }
  return filled;
}

Seconds over_all_years(const std::vector<Seconds>& years) {
  return std::accumulate(years.begin(), years.end(), Seconds{});
}

std::vector<double> cloud_over_its_mean(const std::vector<Seconds>& by_year, Seconds horizon) {
  const Seconds all = over_all_years(by_year);
  std::vector<double> years(by_year.size(), 1);
  for (int year = 0; year < count_of(years) && all > Seconds{}; ++year)
    years[year] = by_year[year] / all * (horizon / std::min(units::year, horizon - year * units::year));
  return years;
}

}  // namespace

std::vector<double> stretch_means(const std::vector<double>& values, int stretches) {
  const std::size_t count = values.size(), parts = stretches;
  std::vector<double> means(parts);
  // On an axis of count x parts, a value is `parts` long and a stretch `count`.
  for (std::size_t at = 0; at < count * parts;) {
    const std::size_t end = std::min((at / parts + 1) * parts, (at / count + 1) * count);
    means[at / count] += values[at / parts] * static_cast<double>(end - at);
    at = end;
  }
  for (double& mean : means) mean /= static_cast<double>(count);
  return means;
}

MeasuredFleet measure_fleet(const FleetInput& input, Context& context) {
  const MeasuredDemand& measured = *input.demand.measured;
  const UsageCurve& curve = measured.usage->curve;
  MeasuredFleet fleet{.history = std::vector<double>(curve.times.size()), .speeds = pool_speeds(input, context)};
  for (std::size_t model = 0; model < curve.models.size(); ++model) {
    const double factor = fleet.factors.emplace_back(gpus_for_one(input, measured.gpus[model], context));
    for (std::size_t i = 0; i < fleet.history.size(); ++i)
      fleet.history[i] += input.demand.usage_scale * factor * curve.models[model].in_use[i];
  }
  fleet.ascending = fleet.history;
  std::ranges::sort(fleet.ascending);
  fleet.mean = HeldDemand(fleet.ascending).all();
  fleet.full_share = share_of_time_full(curve);
  const std::vector<double> shape = stretch_means(fleet.ascending, measured_curve_points);
  const int months = input.demand.usage_growth == 0 ? 1 : months_measured_over(input.horizon);
  for (int month = 0; month < months; ++month) {
    for (const double gpus : shape) fleet.moments.push_back(gpus * usage_growth_in(input.demand, month));
  }
  fleet.peak =
      fleet.ascending.back() * std::max(usage_growth_in(input.demand, 0), usage_growth_in(input.demand, months - 1));
  std::vector<double> busiest_first = fleet.moments;
  std::ranges::sort(busiest_first, std::greater{});
  fleet.demand_curve = stretch_means(busiest_first, measured_curve_points);
  fleet.cloud_by_year = fill_pools(input, fleet, input.pool.gpus).cloud_by_year;
  return fleet;
}

FleetResult measured_use(const FleetInput& input, const MeasuredFleet& fleet, int gpus) {
  FilledPools filled = fill_pools(input, fleet, gpus);
  Seconds owned, allocated;
  for (PoolUse& pool : filled.pools) {
    pool.utilization = std::min(1.0, over_all_years(pool.allocated_by_year) / over_all_years(pool.owned_by_year));
    owned += over_all_years(pool.owned_by_year);
    allocated += over_all_years(pool.allocated_by_year);
  }
  const bool varies = input.demand.usage_growth != 0 || input.has_pools();
  return {
      .utilization = std::min(1.0, allocated / owned),
      .demand_curve = fleet.demand_curve,
      .burst_share = over_all_years(filled.cloud_by_year) / owned,
      .inference_share = input.service ? std::min(1.0, input.service->mean_gpus / fleet.mean) : 0,
      .pools = std::move(filled.pools),
      .cloud_use_by_year = varies ? cloud_over_its_mean(filled.cloud_by_year, input.horizon) : std::vector<double>()};
}

FleetResult study_measured_fleet(const FleetInput& input, Context& context) {
  const auto fleet = std::make_shared<const MeasuredFleet>(measure_fleet(input, context));
  FleetResult result = measured_use(input, *fleet, input.pool.gpus);
  result.measured = fleet;
  result.findings = usage_findings(input, result);
  return result;
}

double cloud_share_of(const FleetResult& use) { return use.burst_share / (use.utilization + use.burst_share); }

}  // namespace flopcast::core
