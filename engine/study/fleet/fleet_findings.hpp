#pragma once
#include "engine/study/fleet/fleet_work.hpp"

namespace flopcast::core {

// For a utilization that is given or assumed.
Findings plain_demand_findings(const FleetInput& input, double utilization);
Findings fleet_findings(const FleetInput& input, const FleetWork& work, const FleetSummary& fleet);

}  // namespace flopcast::core
