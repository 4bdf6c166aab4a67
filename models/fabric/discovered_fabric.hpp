#pragma once
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/base/choice.hpp"
#include "models/base/units.hpp"

namespace flopcast::core {

enum class LaneRate { sdr, ddr, qdr, fdr10, fdr, edr, hdr, ndr, xdr };
constexpr auto names_of(LaneRate) { return names("SDR", "DDR", "QDR", "FDR10", "FDR", "EDR", "HDR", "NDR", "XDR"); }

// A link's active width and speed, such as 4xNDR.
struct LinkRate {
  int lanes = 4;
  LaneRate lane = LaneRate::ndr;

  // As products are named: 4xQDR is 40 Gb/s.
  Bandwidth speed() const {
    constexpr std::array lane_gbps = {2.5, 5.0, 10.0, 10.0, 14.0, 25.0, 50.0, 100.0, 200.0};
    return lanes * lane_gbps[index_of(lane)] * units::gbps;
  }
  std::string name() const { return std::to_string(lanes).append("x").append(name_of(lane)); }
};

// A switch, or one HCA of a host.
struct DiscoveredDevice {
  bool is_switch = false;
  std::uint64_t guid = 0;
  std::string description;
};

struct DevicePort {
  int device = -1, port = 0;  // both from 0
  auto operator<=>(const DevicePort&) const = default;
};

struct DiscoveredLink {
  std::array<DevicePort, 2> ends;
  std::optional<LinkRate> rate;
};

// An InfiniBand subnet as it was found, with each link once.
struct DiscoveredFabric {
  std::vector<DiscoveredDevice> devices;
  std::vector<DiscoveredLink> links;
};

}  // namespace flopcast::core
