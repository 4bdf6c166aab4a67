#pragma once
#include "engine/present/page.hpp"
#include "engine/search/plan/plan_goal.hpp"

namespace flopcast::core {

// That stand ready for the run: those bought on top, and those that the job leaves idle.
int spare_nodes_of(const Design& design);
// Its cluster, with the planner's other choices.
std::string design_summary(const Design& design);

// What every kind of plan says of a design.

// With its scenario, which simulates to the same figures.
Value candidate_data(const Candidate& candidate);
// Of what it buys.
Value order_data(const Report& report);
Table order_table(const Report& report);

}  // namespace flopcast::core
