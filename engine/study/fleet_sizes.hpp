#pragma once
#include "engine/study/fleet_plan.hpp"

namespace flopcast::core {

// Above this many jobs, other sizes are simulated only if the scenario lists them.
inline constexpr int most_jobs_for_default_sizes = 250'000;

// The same work on smaller and larger clusters, the scenario's own among them, in ascending order. Needs all the rest
// of the report.
std::vector<SizePoint> study_sizes(const Scenario& scenario, const Report& report, Context& context);

}  // namespace flopcast::core
