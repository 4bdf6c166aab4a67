#pragma once
#include "engine/search/plan/plan.hpp"

namespace flopcast::core {

// The unit of a limit's key, in base units.
double limit_unit(Metric metric);
// "45 days"
std::string metric_text(Metric metric, double value);
// Why a candidate lost; empty for a tie.
std::string losing_reason(const Goal& goal, const Candidate& winner, const Candidate& candidate);

// These need a winner.
std::string winner_text(const Plan& plan);
std::string reasons_text(const Scenario& scenario, const Plan& plan);

// Which limits to relax, and how far.
std::string no_plan_text(const Scenario& scenario, const Plan& plan);

}  // namespace flopcast::core
