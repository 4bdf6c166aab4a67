#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/present/report/cost_views.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {

std::vector<Sourcing> charted_options(const CostModel& model) {
  const Ledger& book = model.ledger;
  std::vector<Sourcing> options(all_sourcings.begin(), all_sourcings.end());
  std::erase_if(options, [&](Sourcing sourcing) { return !book.figure(model.statement(sourcing).total); });
  // Spot can cost many times more than the rest when a large job keeps losing its work, and would flatten a chart.
  const double metric = std::max(book.value(model.owning.statement.total),
                                 book.figure(model.renting.statements.on_demand.total).value_or(0));
  if (book.figure(model.renting.statements.spot.total) > 2 * metric) std::erase(options, Sourcing::spot);
  // A hybrid that owns all or nothing lies on another option's line.
  const double owned = book.value(model.hybrid.owned_share);
  if (owned == 0 || owned == 1) std::erase(options, Sourcing::hybrid);
  if (!model.blended.reserved_gpus) std::erase(options, Sourcing::blended);
  return options;
}

Chart cumulative_cost_chart(const CostModel& model) {
  const Ledger& book = model.ledger;
  Chart chart{"Cumulative cost, with resale in the last month", ChartKind::line, {"Month"}, {"Cost", NumberStyle::usd}};
  const auto months = static_cast<std::size_t>(book.value(model.time.horizon_months));
  for (const Sourcing sourcing : charted_options(model)) {
    Series& series = chart.series.emplace_back(Series{std::string(title_of(sourcing))});
    const Row& cost = book.row(model.statement(sourcing).cumulative);
    for (std::size_t elapsed = 0; elapsed <= months; ++elapsed)
      series.points.push_back({static_cast<double>(elapsed), cost[elapsed]});
  }
  const Row& bought = book.row(model.statement(Sourcing::buy).cumulative);
  for (const Sourcing rental :
       {Sourcing::on_demand, model.blended.reserved_gpus ? Sourcing::blended : Sourcing::reserved}) {
    const std::optional<double> payback = book.figure(model.verdict.returns(rental).payback_months);
    if (!payback) continue;
    const std::size_t before = std::min(static_cast<std::size_t>(*payback), months - 1);
    const double cost = std::lerp(bought[before], bought[before + 1], *payback - static_cast<double>(before));
    chart.marks.push_back({*payback, cost, fmt::format("Beats {} from month {:.1f}", phrase_of(rental), *payback)});
  }
  return chart;
}

Chart cost_breakdown_chart(const CostModel& model) {
  const Ledger& book = model.ledger;
  Chart chart{"Where the money goes", ChartKind::horizontal_bars, {"Option"}, {"Total cost", NumberStyle::usd}};
  const std::vector<Sourcing> options = charted_options(model);
  for (const Sourcing sourcing : options) chart.categories.emplace_back(title_of(sourcing));
  for (const CostGroup group : all_cost_groups) {
    Series series{std::string(title_of(group))};
    for (const Sourcing sourcing : options) {
      series.points.push_back({0, book.figure(model.statement(sourcing).total_of(group)).value_or(0)});
    }
    if (std::ranges::any_of(series.points, [](const Point& point) { return point.y != 0; })) {
      chart.series.push_back(std::move(series));
    }
  }
  return chart;
}

Chart break_even_chart(const CostModel& model) {
  const Ledger& book = model.ledger;
  Chart chart{"Present cost at each utilization",
              ChartKind::line,
              {"Utilization", NumberStyle::share},
              {"Present cost", NumberStyle::usd}};
  std::vector<LineId> costs;
  for (const Sourcing sourcing : {Sourcing::buy, Sourcing::on_demand, Sourcing::reserved, Sourcing::blended}) {
    const LineId cost = model.statement(sourcing).present_cost;
    if (!book.figure(cost) || (sourcing == Sourcing::blended && !model.blended.reserved_gpus)) continue;
    costs.push_back(cost);
    chart.series.push_back({std::string(title_of(sourcing))});
  }
  const LineId utilization = model.inputs.utilization;
  Trial trial(book, {utilization}, costs, static_cast<int>(book.value(model.time.horizon_months)));
  const auto run_at = [&](double share) {
    trial.set(utilization, share);
    trial.run();
  };
  constexpr int steps = 10;
  for (int step = 0; step <= steps; ++step) {
    run_at(1.0 * step / steps);
    for (std::size_t i = 0; i < costs.size(); ++i)
      chart.series[i].points.push_back({1.0 * step / steps, trial.value(costs[i])});
  }
  if (const std::optional<double> share = book.figure(model.verdict.break_even_utilization)) {
    run_at(*share);
    chart.marks.push_back({*share, trial.value(costs.front()), "Break-even at " + percent(*share, 0)});
  }
  return chart;
}

Chart tornado_chart(const CostModel& model) {
  const Ledger& book = model.ledger;
  const LineId result = model.analysis->tornado_result;
  const std::string_view name = result == model.verdict.npv ? "NPV" : "present cost";
  Chart chart{fmt::format("What moves the {} of buying", name),
              ChartKind::horizontal_bars,
              {"Input"},
              {fmt::format("Change from {}", readable(book, result)), NumberStyle::usd}};
  chart.series = {{"At the low end"}, {"At the high end"}};
  for (const Driver& driver : model.analysis->drivers) {
    chart.categories.push_back(book.line(driver.input).label);
    chart.series[0].points.push_back(
        {0, driver.result_at_low / units::usd - book.value(result), readable(book, driver.low)});
    chart.series[1].points.push_back(
        {0, driver.result_at_high / units::usd - book.value(result), readable(book, driver.high)});
  }
  return chart;
}

}  // namespace flopcast::core
