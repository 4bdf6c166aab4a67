#pragma once
#include <vector>

#include "engine/study/check/host_ports.hpp"

namespace flopcast::core {

// For each discovered device, the planned switch that it is, or -1. Switches are known by what is plugged into them:
// leaves by their hosts, and the tiers above by the switches already known.
std::vector<int> match_switches(const CablingPlan& plan, const DiscoveredFabric& fabric,
                                const std::vector<HostPort>& hosts);

}  // namespace flopcast::core
