#pragma once
#include "engine/study/fleet/fleet_work.hpp"

namespace flopcast::core {

// The same work on smaller and larger clusters, the scenario's own among them, in ascending order. Needs all the rest
// of the report.
std::vector<SizePoint> study_sizes(const Scenario& scenario, const Report& report, Context& context);

}  // namespace flopcast::core
