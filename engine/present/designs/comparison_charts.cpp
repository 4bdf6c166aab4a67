#include "engine/present/designs/comparison_charts.hpp"

#include <fmt/core.h>

#include "engine/present/designs/verdict_text.hpp"
#include "engine/present/report/serving_views.hpp"
#include "engine/present/report/token_cost_views.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

bool is_winner(const Comparison& comparison, const Compared& design, std::optional<int> winner) {
  return winner && &design == &comparison.designs[*winner];
}

std::string starred(const Comparison& comparison, const Compared& design, std::optional<int> winner) {
  return (is_winner(comparison, design, winner) ? "★ " : "") + design.label;
}

// `point_of` gives a design's range, if it has one.
template <class PointOf>
Chart range_chart(const Comparison& comparison, std::optional<int> winner, const std::string& title, NumberStyle style,
                  PointOf point_of) {
  Chart chart{.title = title + ", p10 to p90", .kind = ChartKind::ranges, .y = {"", style}, .series = {{title}}};
  for (const Compared& each : comparison.designs) {
    const std::optional<Point> point = point_of(each);
    if (!point) continue;
    if (is_winner(comparison, each, winner)) chart.winner = count_of(chart.categories);
    chart.categories.push_back(starred(comparison, each, winner));
    chart.series.front().points.push_back(*point);
  }
  return chart;
}

Chart step_chart(const Comparison& comparison, std::optional<int> winner) {
  Chart chart{
      .title = "Where a step's time goes", .kind = ChartKind::stacked_bars, .y = {"Time", NumberStyle::seconds}};
  for (const Compared& each : comparison.designs) chart.categories.push_back(starred(comparison, each, winner));
  const auto add = [&](const char* name, std::initializer_list<Activity> activities) {
    Series& series = chart.series.emplace_back(Series{name});
    for (const Compared& each : comparison.designs) {
      Point& point = series.points.emplace_back();
      for (const Activity part : activities)
        point.y += each.design->report.training->step.breakdown.of(part) / units::second;
    }
  };
  using enum Activity;
  add("Compute", {matmul, attention, memory_bound, recompute, optimizer});
  add("Communication", {tp, cp, ep, dp, pp});
  add("Pipeline bubble", {bubble});
  add("Host, jitter and input", {host, jitter, input});
  return chart;
}

Chart interactivity_chart(const Comparison& comparison, std::optional<int> winner) {
  Chart chart = interactivity_frame();
  for (const Compared& each : comparison.designs) {
    if (each.design->report.serves() && !each.design->report.serving->curve.empty())
      chart.series.push_back(
          interactivity_series(starred(comparison, each, winner), each.design->report.serving->curve));
  }
  return chart;
}

}  // namespace

CostUnit unit_of(CostMetric metric) {
  if (metric == CostMetric::token) return {"Cost of 1B tokens", 1e9};
  if (metric == CostMetric::served_token) return {"Cost of 1M output tokens", 1e6};
  return metric == CostMetric::jobs ? CostUnit{"Cost of the jobs", 1} : CostUnit{"Cost of 1B reference tokens", 1e9};
}

std::pair<Usd, Usd> cost_range(const Compared& design, CostUnit unit) {
  double variance = 0;
  for (const Error& error : design.errors) variance += error.sigma * error.sigma;
  const double factor = std::exp(four_in_five * std::sqrt(variance));
  const Usd cost = *design.unit_cost * unit.count;
  return {cost / factor, cost * factor};
}

void add_range_charts(const Comparison& comparison, std::optional<int> winner, Page& page) {
  if (!comparison.cheapest) return;
  const CostUnit unit = unit_of(comparison.metric);
  const auto cost_point = [unit](const Compared& each) -> std::optional<Point> {
    if (!each.unit_cost) return std::nullopt;
    const Usd cost = *each.unit_cost * unit.count;
    const auto [low, high] = cost_range(each, unit);
    return Point{
        .y = cost / units::usd,
        .label = fmt::format("{}; chance cheapest {}", token_price_text(cost), chance_text(each.chance_cheapest)),
        .low = low / units::usd,
        .high = high / units::usd};
  };
  const auto time_point = [](const Compared& each) -> std::optional<Point> {
    if (!each.design->finishes()) return std::nullopt;
    const RunResult& run = *each.design->report.run;
    return Point{.y = run.p50 / units::second,
                 .label = readable(run.p50),
                 .low = run.p10 / units::second,
                 .high = run.p90 / units::second};
  };
  Chart costs = range_chart(comparison, winner, unit.title, NumberStyle::usd, cost_point);
  costs.note = "Errors that designs share cancel in the chances";
  page.blocks.emplace_back(std::move(costs));
  if (comparison.metric == CostMetric::token)
    page.blocks.emplace_back(range_chart(comparison, winner, "Time to train", NumberStyle::seconds, time_point));
}

void add_cause_charts(const Comparison& comparison, std::optional<int> winner, Page& page) {
  if (comparison.metric == CostMetric::token) page.blocks.emplace_back(step_chart(comparison, winner));
  if (Chart curves = interactivity_chart(comparison, winner); !curves.series.empty())
    page.blocks.emplace_back(std::move(curves));
}

}  // namespace flopcast::core
