#pragma once
#include <optional>

#include "models/finance/blended.hpp"
#include "models/finance/budget.hpp"
#include "models/finance/hybrid.hpp"
#include "models/finance/lease.hpp"
#include "models/finance/sensitivity.hpp"
#include "models/finance/token_costs.hpp"
#include "models/finance/verdict.hpp"

namespace flopcast::core {

// What only reports show.
struct CostAnalysis : SensitivityLines {
  BudgetLines budget;
};

// The buy-versus-rent case: a ledger, and the handles of its lines by the stage that added them.
struct CostModel {
  Ledger ledger;
  InputLines inputs;
  TimelineLines time;
  WorkLines work;
  RentingLines renting;
  OwningLines owning;
  LeaseLines lease;
  OutlayLines outlay;
  HybridLines hybrid;
  BlendedLines blended;
  VerdictLines verdict;
  std::optional<TokenCostLines> tokens;  // where there is a service
  std::optional<CostAnalysis> analysis;

  CostModel();
  CostModel(const CostModel&);
  CostModel(CostModel&&) noexcept;
  CostModel& operator=(const CostModel&);
  CostModel& operator=(CostModel&&) noexcept;
  ~CostModel();

  Statements statements() const {
    return {owning.statement, lease.statement, hybrid.statement, blended.statement, renting.statements};
  }
  const Statement& statement(Sourcing sourcing) const { return statements()[sourcing]; }

  double value(LineId line) const { return ledger.value(line); }
  std::optional<double> figure(std::optional<LineId> line) const { return ledger.figure(line); }
  // The sum of one line of each asset, which an asset may lack.
  template <class LineOf>
  double over_assets(LineOf line_of) const {
    double sum = 0;
    for (const Asset& asset : owning.assets) sum += figure(line_of(asset)).value_or(0);
    return sum;
  }
  template <class LineOf>
  double over_bought(LineOf line_of) const {
    return over_assets(
        [&](const Asset& asset) { return asset.owned() ? std::nullopt : std::optional<LineId>(line_of(asset)); });
  }
};

// Each option's cash flows, and buying against renting.
CostModel build_cost_model(const Finance& finance, const CostBasis& basis, VerdictScope scope = VerdictScope::returns);
// Adds break-even rents, the verdict without resale, the tornado, the budget and the checks.
void add_analysis(CostModel& model);

}  // namespace flopcast::core
