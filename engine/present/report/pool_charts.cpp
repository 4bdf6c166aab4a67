#include "engine/present/report/pool_charts.hpp"

#include <set>

#include "engine/study/report.hpp"

namespace flopcast::core {
namespace {

constexpr int months_in_a_year = 12;

// Those in which a pool comes or goes, or a year begins, and the horizon.
std::set<int> months_of_change(const Scenario& scenario, const SiteResult& site) {
  std::set<int> months{scenario.finance.months()};
  for (const SitePeriod& period : site.periods) months.insert(period.first_month);
  for (int month = 0; month < scenario.finance.months(); month += months_in_a_year) months.insert(month);
  return months;
}

// `value` takes a pool's index and a month in which it is held.
template <class ValueOf>
Chart stacked_by_pool(const Scenario& scenario, const SiteResult& site, std::string title, ChartAxis y, ValueOf value) {
  Chart chart{std::move(title), ChartKind::stacked_steps, {"Month"}, std::move(y)};
  const int horizon = scenario.finance.months();
  for (const Pool* pool : scenario.pools()) {
    const int index = count_of(chart.series), end = std::min(pool->end_month.value_or(horizon), horizon);
    Series& series = chart.series.emplace_back(Series{pool->name});
    for (const int month : months_of_change(scenario, site))
      series.points.push_back({1.0 * month, month >= pool->start_month && month < end ? value(index, month) : 0});
  }
  return chart;
}

}  // namespace

std::vector<Chart> pool_charts(const Scenario& scenario, const Report& report) {
  const Pools pools = scenario.pools();
  const SiteResult& site = report.site;
  const auto held = [&](int pool, int /*month*/) { return 1.0 * pools[pool]->gpus; };
  const auto in_use = [&](int pool, int in_month) {
    const PoolUse& use = report.fleet.pools[pool];
    const int index = in_month / months_in_a_year;
    if (index >= count_of(use.owned_by_year) || use.owned_by_year[index] == Seconds{}) return 0.0;
    return pools[pool]->gpus * (use.allocated_by_year[index] / use.owned_by_year[index]);
  };
  Chart power = stacked_by_pool(scenario, site, "IT nameplate power by month", {"", NumberStyle::kilowatts},
                                [&](int pool, int /*month*/) { return site.pools[pool].peak_power / units::kilowatt; });
  if (const auto limit = scenario.cluster.facility.site_limit)
    power.limits.push_back({*limit / units::kilowatt, "The site's feed"});
  return {stacked_by_pool(scenario, site, "GPUs held by month", {"GPUs"}, held),
          stacked_by_pool(scenario, site, "GPUs in use, at each year's mean", {"GPUs"}, in_use), std::move(power)};
}

}  // namespace flopcast::core
