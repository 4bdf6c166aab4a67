#pragma once
#include "engine/study/fleet/fleet_detail.hpp"
#include "engine/study/fleet/fleet_study.hpp"

namespace flopcast::core {

// The figures that finance and comparisons read, with no detail and no findings.
FleetResult fleet_result(const Demand& demand, const FleetSummary& fleet);

}  // namespace flopcast::core
