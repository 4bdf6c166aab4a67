#pragma once
#include "engine/present/chart.hpp"

namespace flopcast::core {

struct Report;
struct Scenario;

// The GPUs held, the GPUs in use and the nameplate power, each stacked by pool over the months.
std::vector<Chart> pool_charts(const Scenario& scenario, const Report& report);

}  // namespace flopcast::core
