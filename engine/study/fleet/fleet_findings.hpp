#pragma once
#include "engine/study/fleet/fleet_work.hpp"

namespace flopcast::core {

// For a utilization that is given or assumed. Needs the report's run if there is a model.
Findings plain_demand_findings(const Scenario& scenario, const Report& report, double utilization);
Findings fleet_findings(const Scenario& scenario, const FleetWork& work, const FleetSummary& fleet);

}  // namespace flopcast::core
