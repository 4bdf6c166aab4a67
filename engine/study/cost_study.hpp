#pragma once
#include <optional>

#include "engine/sim/context.hpp"
#include "engine/study/options.hpp"
#include "models/base/finding.hpp"
#include "models/base/units.hpp"

namespace flopcast::core {

struct Scenario;
struct Report;

struct CostResult {
  Usd capex;
  Usd present_cost_of_owning;
  UsdRate owned_gpu_rate;                    // for each allocated GPU
  std::optional<Usd> run_owned, run_rented;  // the training run, on the owned cluster and by the cheapest way to rent
  double estimated_share = 0;                // of the cost of owning that rests on estimated prices
  std::string verdict;                       // one sentence
  Findings findings;
};

// Needs all the rest of the report.
CostResult study_cost(const Scenario& scenario, const Report& report, const Options& options, Context& context);

}  // namespace flopcast::core
