#pragma once
#include <cstdint>
#include <optional>

#include "engine/sim/core/context.hpp"
#include "models/finance/cost_model.hpp"

namespace flopcast::core {

// The NPV of buying against the cheapest of on demand, reserved and blended, over random inputs.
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

struct RiskRanges;

// Draws each of the tornado's inputs but the horizon from a triangle over its range. All are independent, except that
// the resale value tends to follow the trend in rents.
CostRisk study_cost_risk(const CostModel& model, const RiskRanges& ranges, std::uint64_t seed, const Context& context);

}  // namespace flopcast::core
