#pragma once
#include "engine/present/page.hpp"
#include "engine/search/compare/comparison.hpp"

namespace flopcast::core {

// How a metric's cost is shown.
struct CostUnit {
  const char* title;
  double count;
};
CostUnit unit_of(CostMetric metric);

// The p10 and p90 of the cost of that unit, from the errors in its time and its prices. The design must have a cost.
std::pair<Usd, Usd> cost_range(const Compared& design, CostUnit unit);

// Costs and times with their ranges. `winner` indexes the designs.
void add_range_charts(const Comparison& comparison, std::optional<int> winner, Page& page);
// Where they come from: the parts of a step, or a service's curves.
void add_cause_charts(const Comparison& comparison, std::optional<int> winner, Page& page);

}  // namespace flopcast::core
