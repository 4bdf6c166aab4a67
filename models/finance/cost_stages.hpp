#pragma once
#include <utility>

#include "models/finance/cost_model.hpp"

// The stages that build a cost model, in order, and the rows that they hand on.
namespace flopcast::core {

inline constexpr int demand_slices = 20;  // of the demand curve, each as likely as the others

void add_inputs(CostModel& model, const Finance& finance, const CostBasis& basis);
void add_timeline(Ledger& book);
void add_renting(CostModel& model);
void add_owning(CostModel& model);
void add_hybrid(CostModel& model);
void add_comparison(CostModel& model);

void add_sensitivity(CostModel& model);
void add_budget(CostModel& model);
void add_checks(CostModel& model);

// A row that later stages look up by its key. Only single values get named cells.
LineId keyed_row(Ledger& book, std::string key, std::string label, Formula formula, Measure measure = Measure::usd);
// The lines called key_1, key_2 and so on.
std::vector<LineId> numbered(const Ledger& book, std::string_view key);

// A month's GPU-hours used on the cluster, and beyond it, over those owned. They follow any growth in demand.
Formula home_share(const Ledger& book);
Formula cloud_share(const Ledger& book);
Formula with_growth(const Ledger& book, const Formula& mean);

using GroupFlows = std::vector<std::pair<CostGroup, Formula>>;
// Adds an option's rows, its totals and its results, which are "none" unless it is `available`.
void add_statement(CostModel& model, Sourcing sourcing, const GroupFlows& flows,
                   const std::optional<Formula>& available = {}, const std::optional<Formula>& present_cost = {});

}  // namespace flopcast::core
