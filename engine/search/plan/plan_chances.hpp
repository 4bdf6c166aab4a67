#pragma once
#include "engine/search/plan/plan_goal.hpp"

namespace flopcast::core {

// The share of the seeded draws of errors and failures in which each design is the best of those that end in time.
// Where none does, the earliest is.
std::vector<double> chances_best(const std::vector<Candidate>& designs, const Goal& goal);

}  // namespace flopcast::core
