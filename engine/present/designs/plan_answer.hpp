#pragma once
#include "engine/present/page.hpp"

namespace flopcast::core {

struct Plan;
struct Resolved;

// The rows are data.designs, in the order of Plan::designs, and each point of the chart names its row.
Answer present(const Resolved& resolved, const Plan& plan);

}  // namespace flopcast::core
