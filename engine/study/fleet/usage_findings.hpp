#pragma once
#include "engine/study/fleet/fleet_study.hpp"

namespace flopcast::core {

// What measured use cannot show, and what was assumed in its place.
Findings usage_findings(const FleetInput& input, const FleetResult& fleet);

}  // namespace flopcast::core
