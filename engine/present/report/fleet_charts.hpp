#pragma once
#include <string>
#include <vector>

#include "engine/present/chart.hpp"

namespace flopcast::core {

struct FleetDetail;
struct FleetSizing;
struct MeasuredFleet;
struct SizeWaits;
struct UsageCurve;

// "2 to 8"
std::string size_label(const SizeWaits& band);

// Use over time, the demand curve and waits by job size.
std::vector<Chart> fleet_charts(const FleetDetail& fleet);
// Measured use over time, and the demand curve.
std::vector<Chart> measured_charts(const UsageCurve& curve, const MeasuredFleet& fleet, int owned_gpus);
// Waits, utilization and cost over cluster sizes.
std::vector<Chart> size_charts(const FleetDetail& fleet, const FleetSizing& sizing);

}  // namespace flopcast::core
