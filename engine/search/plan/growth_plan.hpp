#pragma once
#include "engine/search/plan/growth_trials.hpp"

namespace flopcast::core {

struct GrowthOption {
  std::string role;  // such as "the best that buys only at the start"
  GrowthTrial trial;
};

// Selling a pool that is already owned, in each month that was tried, with whatever is then best to buy.
struct Replacement {
  int pool = 0;
  std::optional<GrowthTrial> kept;  // the best plan that does not sell it early
  std::vector<GrowthTrial> sold;    // by month
};

struct GrowthPlan {
  GrowthSpace space;
  GrowthTrial renting;                // nothing is bought or sold
  std::vector<GrowthOption> options;  // all meet the limits, and the best comes first
  std::vector<Replacement> replacements;
  int simulated = 0;
  bool interrupted = false;
};

// What to add to the scenario's pools and when, and when to sell those that are already owned, for the lowest present
// cost of doing the work. If cancelled, it returns the best so far. Throws InputError.
GrowthPlan plan_growth(const Resolved& resolved, Context& context);

}  // namespace flopcast::core
