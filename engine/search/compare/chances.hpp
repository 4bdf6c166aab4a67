#pragma once

#include "engine/search/compare/comparison.hpp"

namespace flopcast::core {

// What may be wrong with a design's cost for one unit of the metric.
Errors cost_errors(const Design& design, CostMetric metric);

// The share of the seeded draws in which each design is the cheapest. All must have a unit cost.
std::vector<double> chances_cheapest(const std::vector<const Compared*>& designs);

// What would take the most doubt out of the gaps between the likeliest design and its rivals. Empty if none is in
// doubt.
std::string best_evidence(const std::vector<const Compared*>& designs, const std::vector<double>& chances);

}  // namespace flopcast::core
