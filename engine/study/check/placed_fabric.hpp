#pragma once
#include <array>
#include <vector>

#include "engine/study/check/host_ports.hpp"

namespace flopcast::core {

// A discovered fabric in the plan's terms.
struct PlacedFabric {
  std::vector<HostPort> hosts;
  // By discovered link, the plan's port at each end. Its device is -1 where the plan has no such switch or HCA.
  std::vector<std::array<DevicePort, 2>> ends;
  std::vector<int> planned_cable;  // by discovered link: the cable that it was meant to be, or -1
  std::vector<int> found_link;     // by planned cable, or -1
  int placed_by_port = 0;          // HCAs that name no host, and are taken for what the plan has there

  bool in_plan(int link) const { return ends[link][0].device >= 0 && ends[link][1].device >= 0; }
  // The lower first.
  std::array<DevicePort, 2> ordered_ends(int link) const {
    return {std::min(ends[link][0], ends[link][1]), std::max(ends[link][0], ends[link][1])};
  }
};

PlacedFabric place_fabric(const CablingPlan& plan, const DiscoveredFabric& fabric);

}  // namespace flopcast::core
