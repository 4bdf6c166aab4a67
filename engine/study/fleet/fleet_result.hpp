#pragma once
#include "engine/study/fleet/fleet_detail.hpp"
#include "engine/study/fleet/fleet_study.hpp"

namespace flopcast::core {

// The figures that finance and comparisons read, with no detail and no findings.
FleetResult fleet_result(const FleetInput& input, const FleetSummary& fleet);

// Of a pool that is as busy in every year.
PoolUse steady_use(const HoldingPeriod& holding, int gpus, double utilization, double speed, Seconds horizon);

}  // namespace flopcast::core
