#include "engine/present/report/fleet_charts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "engine/study/fleet/fleet_sizes.hpp"
#include "engine/study/fleet/measured_fleet.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

// Values that stand for equal stretches of an axis from 0 to `length`.
Series spread_over(std::string name, const std::vector<double>& values, double length, double scale) {
  Series series{std::move(name)};
  for (int i = 0; i < count_of(values); ++i) {
    series.points.push_back({(i + 0.5) * length / count_of(values), values[i] * scale});
  }
  return series;
}

Chart use_over_time(const FleetDetail& fleet) {
  Chart chart{
      "Utilization over time", ChartKind::line, {"Time", NumberStyle::days}, {"Of owned GPUs", NumberStyle::share}};
  const bool steady = std::ranges::min(fleet.history.owned) > fleet.gpus - 0.5;
  const auto add = [&](const char* name, const std::vector<double>& gpus) {
    if (std::ranges::max(gpus) > 0)
      chart.series.push_back(spread_over(name, gpus, fleet.span / units::day, steady ? 1.0 / fleet.gpus : 1));
  };
  if (!steady) {
    chart.title = "GPUs over time";
    chart.y = {"GPUs"};
    add("Owned", fleet.history.owned);
  }
  add("Allocated", fleet.history.allocated);
  add("Services", fleet.history.services);
  add("In the cloud", fleet.history.cloud);
  add("Down", fleet.history.down);
  return chart;
}

Chart queue_over_time(const FleetDetail& fleet) {
  Chart chart{"The queue over time", ChartKind::line, {"Time", NumberStyle::days}, {"GPUs waited for"}};
  chart.series = {spread_over("Waiting", fleet.history.waiting, fleet.span / units::day, 1)};
  return chart;
}

Chart duration_curve(const std::vector<double>& demand_curve, double owned, std::size_t pools) {
  Chart chart{"Demand duration curve", ChartKind::line, {"Share of the time", NumberStyle::share}, {"GPUs"}};
  chart.series = {spread_over("In use", demand_curve, 1, 1),
                  {pools > 1 ? "Most owned" : "Owned", {{0, owned}, {1, owned}}}};
  return chart;
}

Chart waits_by_size(const FleetDetail& fleet) {
  Chart chart{"Waits by job size", ChartKind::bars, {"GPUs a job"}, {"Wait", NumberStyle::seconds}};
  chart.series = {{"Mean"}, {"p95"}};
  for (const SizeWaits& band : fleet.waits_by_size) {
    chart.categories.push_back(size_label(band));
    chart.series[0].points.push_back({.y = band.waits.mean / units::second});
    chart.series[1].points.push_back({.y = band.waits.p95 / units::second});
  }
  return chart;
}

// `value` gives a size's y, if it has one.
template <class ValueOf>
Chart over_sizes(const FleetDetail& fleet, const FleetSizing& sizing, const std::string& what, ChartAxis y,
                 ValueOf value) {
  Chart chart{what + " by cluster size", ChartKind::line, {"GPUs"}, std::move(y)};
  Series series{what};
  for (const SizePoint& size : sizing.sizes) {
    const std::optional<double> height = value(size);
    if (!height) continue;
    const double gpus = size.gpus;
    series.points.push_back({gpus, *height});
    if (size.gpus == fleet.gpus) chart.marks.push_back({gpus, *height, "This design"});
    if (size.gpus != fleet.gpus && size.gpus == sizing.knee_gpus) chart.marks.push_back({gpus, *height, "Knee"});
  }
  chart.series = {std::move(series)};
  return chart;
}

}  // namespace

std::string size_label(const SizeWaits& band) {
  if (band.most_gpus <= 1) return band.most_gpus == 0 ? "a slice" : "1";
  return fmt::format("{} to {}", with_commas(band.least_gpus), with_commas(band.most_gpus));
}

std::vector<Chart> fleet_charts(const FleetDetail& fleet) {
  std::vector<Chart> charts = {use_over_time(fleet),
                               duration_curve(fleet.demand_curve, fleet.gpus, fleet.pools.size())};
  if (fleet.waits.longest > Seconds{}) charts.insert(charts.end(), {queue_over_time(fleet), waits_by_size(fleet)});
  return charts;
}

std::vector<Chart> measured_charts(const UsageCurve& curve, const MeasuredFleet& fleet, int owned_gpus) {
  constexpr int most_points = 750;  // a month by the hour
  const int intervals = count_of(curve.times), points = std::min(intervals, most_points);
  const std::vector<double> means = stretch_means(fleet.history, points);
  Series in_use{"In use"};
  for (int i = 0; i < points; ++i)
    in_use.points.push_back({curve.times[i * intervals / points] / units::day, means[i]});
  Chart over_time{"Measured use over time", ChartKind::line, {"Time", NumberStyle::days}, {"GPUs"}};
  over_time.series = {std::move(in_use)};
  return {std::move(over_time), duration_curve(fleet.demand_curve, owned_gpus, fleet.speeds.size())};
}

std::vector<Chart> size_charts(const FleetDetail& fleet, const FleetSizing& sizing) {
  return {over_sizes(fleet, sizing, "p95 wait", {"Wait, from 1 s", NumberStyle::seconds, true},
                     [](const SizePoint& size) { return std::max(1.0, size.waits.p95 / units::second); }),
          over_sizes(fleet, sizing, "Utilization", {"Of owned GPUs", NumberStyle::share},
                     [](const SizePoint& size) { return size.utilization; }),
          over_sizes(fleet, sizing, "Present cost", {"Of owning", NumberStyle::usd}, [](const SizePoint& size) {
            return size.present_cost ? std::optional(*size.present_cost / units::usd) : std::nullopt;
          })};
}

}  // namespace flopcast::core
