#include "engine/present/tried_designs.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

ChartAxis tried_axis(const TriedDesign& design) {
  if (design.time_to_train) return {"Time to train", NumberStyle::days};
  if (design.token_rate) return {"Tokens a day (B)"};
  return {"Capex", NumberStyle::usd};
}

double tried_across(const TriedDesign& design) {
  if (design.time_to_train) return *design.time_to_train / units::day;
  return design.token_rate ? *design.token_rate * units::day / 1e9 : design.capex / units::usd;
}

// Sizes are searched by doubling, and on a linear axis one far out would press the rest into a corner.
bool needs_logarithm(const Chart& chart, double Point::* coordinate) {
  constexpr double widest_linear = 8;
  std::vector<double> values;
  for (const Series& series : chart.series) {
    for (const Point& point : series.points) values.push_back(point.*coordinate);
  }
  const auto [least, most] = std::ranges::minmax(values);
  return least > 0 && most > widest_linear * least;
}

}  // namespace

void TriedDesigns::add(const TriedDesign& design) {
  const auto known = std::ranges::find(designs_, design.key, &TriedDesign::key);
  (known == designs_.end() ? designs_.emplace_back() : *known) = design;
}

Page TriedDesigns::page() const {
  if (designs_.empty()) return {};
  const ShownCurrency shown(designs_.front().currency);
  Chart chart{.title = "Designs tried so far",
              .kind = ChartKind::scatter,
              .x = tried_axis(designs_.front()),
              .y = {"Present cost", NumberStyle::usd},
              .series = {{"Within the limits"}, {"Outside them"}}};
  for (const TriedDesign& design : designs_) {
    chart.series[design.meets_limits ? 0 : 1].points.push_back(
        {tried_across(design), design.present_cost / units::usd, design.name});
  }
  chart.x.logarithmic = needs_logarithm(chart, &Point::x);
  chart.y.logarithmic = needs_logarithm(chart, &Point::y);
  const std::string count = fmt::format(
      "Tried so far: {}. Within the limits: {}. A point may still move, since the leaders are simulated more closely.",
      with_commas(count_of(designs_)), with_commas(count_of(chart.series.front().points)));
  return {"Searching", {Paragraph{count}, std::move(chart)}};
}

}  // namespace flopcast::core
