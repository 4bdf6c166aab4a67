#pragma once
#include "engine/present/page.hpp"

namespace flopcast::core {

struct MeasuredFleet;
struct Report;
struct Scenario;

// The fleet's page and the result's `fleet.usage`, where use was measured.
Page measured_fleet_page(const Scenario& scenario, const Report& report);
Value measured_usage_data(const Scenario& scenario, const MeasuredFleet& fleet);

}  // namespace flopcast::core
