#include "models/finance/cost_model.hpp"

#include <utility>

#include "models/finance/checks.hpp"
#include "models/finance/cost_basis.hpp"
#include "models/finance/finance.hpp"

namespace flopcast::core {

CostModel::CostModel() = default;
CostModel::CostModel(const CostModel&) = default;
CostModel::CostModel(CostModel&&) noexcept = default;
CostModel& CostModel::operator=(const CostModel&) = default;
CostModel& CostModel::operator=(CostModel&&) noexcept = default;
CostModel::~CostModel() = default;

CostModel build_cost_model(const Finance& finance, const CostBasis& basis, VerdictScope scope) {
  CostModel model;
  // A service's break-even works lines out again.
  if (scope == VerdictScope::npv && !basis.service) model.ledger = Ledger(finance.months());
  Ledger& book = model.ledger;
  model.inputs = add_inputs(book, finance, basis);
  model.time = add_timeline(book, model.inputs);
  std::vector<Asset> assets;
  assets.reserve(basis.pools.size());
  for (const PoolInputs& pool : model.inputs.fixed.pools)
    assets.push_back(add_asset(book, model.inputs.owning, model.time, pool, basis.pools[pool.index].purchase));
  model.work = add_work(book, model.inputs, model.time, assets);
  const CommonLines common{model.inputs, model.time, model.work};
  model.renting = add_renting(book, common);

  model.owning = add_owning(book, common, model.renting, std::move(assets));
  model.lease = add_lease(book, common, model.owning);
  model.outlay = add_outlay(book, common, model.owning);
  model.hybrid = add_hybrid(book, common, model.renting, model.owning);
  model.blended = add_blended(book, common, model.renting);
  model.verdict = add_verdict(book, common, model.statements(), scope);
  if (basis.service) model.tokens = add_token_costs(book, common, model.statements());
  return model;
}

void add_analysis(CostModel& model) {
  Ledger& book = model.ledger;
  model.analysis = {add_sensitivity(book, model.inputs, model.renting, model.owning, model.verdict),
                    add_budget(book, {model.inputs, model.time, model.work}, model.owning, model.statements())};
  add_checks(model, model.analysis->budget);
}

}  // namespace flopcast::core
