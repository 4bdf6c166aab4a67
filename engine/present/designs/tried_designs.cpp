#include "engine/present/designs/tried_designs.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

// Sizes are searched by doubling, and a linear axis would press the rest into a corner.
ChartAxis tried_axis(const TriedDesign& design) {
  if (design.time_to_train) return {"Time to train", NumberStyle::days, true};
  if (design.token_rate) return {"Tokens a day (B)", NumberStyle::plain, true};
  return {"Capex", NumberStyle::usd};
}

double tried_across(const TriedDesign& design) {
  if (design.time_to_train) return *design.time_to_train / units::day;
  return design.token_rate ? *design.token_rate * units::day / 1e9 : design.capex / units::usd;
}

}  // namespace

void TriedDesigns::add(const TriedDesign& design) {
  const auto known = std::ranges::find(designs_, design.key, &TriedDesign::key);
  (known == designs_.end() ? designs_.emplace_back() : *known) = design;
}

Page TriedDesigns::page() const {
  if (designs_.empty()) return {};
  const ShownCurrency shown(designs_.front().currency);
  const ChartAxis across = tried_axis(designs_.front());
  Chart chart{.title = "Designs tried so far",
              .kind = ChartKind::scatter,
              .x = across,
              .y = {"Present cost", NumberStyle::usd, across.logarithmic},
              .series = {{"Within the limits"}, {"Outside them"}}};
  for (const TriedDesign& design : designs_) {
    chart.series[design.meets_limits ? 0 : 1].points.push_back(
        {tried_across(design), design.present_cost / units::usd, design.name});
  }
  const std::string count = fmt::format(
      "Tried so far: {}. Within the limits: {}. A point may still move, since the leaders are simulated more closely.",
      with_commas(count_of(designs_)), with_commas(count_of(chart.series.front().points)));
  return {"Searching", {Paragraph{count}, std::move(chart)}};
}

}  // namespace flopcast::core
