#pragma once
#include <string>
#include <vector>

#include "engine/present/chart.hpp"

namespace flopcast::core {

struct FleetDetail;
struct FleetSizing;
struct SizeWaits;

// "2 to 8"
std::string size_label(const SizeWaits& band);

// Use over time, the demand curve and waits by job size.
std::vector<Chart> fleet_charts(const FleetDetail& fleet);
// Waits, utilization and cost over cluster sizes.
std::vector<Chart> size_charts(const FleetDetail& fleet, const FleetSizing& sizing);

}  // namespace flopcast::core
