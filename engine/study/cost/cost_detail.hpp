#pragma once
#include <cstdint>
#include <optional>

#include "engine/sim/core/context.hpp"
#include "models/finance/cost_model.hpp"

namespace flopcast::core {

// The NPV of buying against the cheaper of on-demand and reserved, over random inputs.
struct CostRisk {
  int draws = 0;
  double chance_buying_wins = 0;
  Usd p10, p50, p90;
};

struct CostDetail {
  CostModel model;               // with its analysis, except at the depth of figures
  std::optional<CostRisk> risk;  // likewise, and only when there is something to rent

  bool analysed() const { return model.analysis.has_value(); }
};

// Draws each of the tornado's inputs but the horizon on its own, from a triangle over its range.
CostRisk study_cost_risk(const CostModel& model, int draws, std::uint64_t seed, const Context& context);

}  // namespace flopcast::core
