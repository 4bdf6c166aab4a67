#pragma once
#include <string>

#include "engine/present/chart.hpp"
#include "engine/present/page.hpp"
#include "engine/study/cost/cost_detail.hpp"
#include "models/schema/value.hpp"

// The parts of the cost page.
namespace flopcast::core {

// A figure as its line measures it, or "none".
std::string readable(const Ledger& book, LineId id);
// The options that have a price and are worth a line of their own in a chart.
std::vector<Sourcing> charted_options(const CostModel& model);

// The JSON section.
// Of an option that has a price.
bool cannot_do_the_work(const CostModel& model, Sourcing sourcing);

Value cost_data(const CostDetail& detail, const Finance& finance);

// For each term of a blended rental. Empty with no demand curve, or no price.
std::vector<double> gpus_reserved(const CostModel& model);

Table budget_table(const CostModel& model);
Value budget_data(const CostModel& model);

Chart cumulative_cost_chart(const CostModel& model);
Chart cost_breakdown_chart(const CostModel& model);
Chart break_even_chart(const CostModel& model);
Chart tornado_chart(const CostModel& model);

}  // namespace flopcast::core
