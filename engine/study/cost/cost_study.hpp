#pragma once
#include <memory>
#include <optional>

#include "engine/sim/core/context.hpp"
#include "engine/study/options.hpp"
#include "models/base/bill.hpp"
#include "models/base/finding.hpp"
#include "models/base/units.hpp"
#include "models/finance/cost_basis.hpp"
#include "models/finance/finance.hpp"
#include "models/finance/sourcing.hpp"

namespace flopcast::core {

struct CostDetail;

struct CostInput {
  Finance finance;
  std::vector<Gpu> gpus;    // by pool
  std::vector<Bill> bills;  // likewise
  CostBasis basis;          // but for its purchases, which follow from the bills and any quote
  std::uint64_t seed = 1;
};

// Of one pool, apart from what the pools share.
struct PoolCost {
  Usd capex;
  Usd sale_forgone;  // of one that is already owned
  Usd resale;
  std::vector<Usd> running_by_year;
  std::vector<Usd> cash_by_year;  // those, with its payments and less its sale
  Usd present_cost;               // of those, before tax
};

struct CostResult {
  Usd capex;
  Usd present_cost_of_owning;
  UsdRate owned_gpu_rate;                    // for each allocated GPU
  std::optional<Usd> run_owned, run_rented;  // the training run, on the owned cluster and on demand
  double estimated_share = 0;                // of the cost of owning that rests on estimated prices
  std::string verdict;                       // one sentence
  Findings findings;

  Usd cheapest_present_cost;
  Usd total_cost_of_owning;                    // undiscounted, net of resale
  std::optional<Usd> present_cost_of_renting;  // the cheaper of on-demand and reserved
  std::optional<Seconds> payback;              // against that
  std::optional<double> break_even_utilization;
  // A million of the service's output tokens, on the owned cluster and on demand.
  std::optional<Usd> million_served_tokens, million_rented_tokens;
  double gpus = 0;             // held on average, as the first pool's that do as much
  UsdRate levelized_gpu_rate;  // of owning, before tax, to set against a rental price
  Sourcing cheapest = Sourcing::buy;
  std::optional<Usd> npv_of_buying;
  std::vector<PoolCost> pools;
  std::shared_ptr<const CostDetail> detail;  // every line of the model
};

CostResult study_cost(const CostInput& input, const Options& options, Context& context);

}  // namespace flopcast::core
