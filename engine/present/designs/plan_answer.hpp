#pragma once
#include "engine/present/page.hpp"

namespace flopcast::core {

struct Plan;
struct Scenario;

// The rows are data.designs, in the order of Plan::designs, and each point of the chart names its row.
Answer present(const Scenario& scenario, const Plan& plan);

}  // namespace flopcast::core
