#pragma once
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "engine/study/check/cabling_plan.hpp"
#include "models/base/finding.hpp"

namespace flopcast::core {

enum class CablingFaultKind {
  absent_switch,
  absent_node,
  missing_cable,
  crossed_cable,  // it leads to another switch than planned, so the topology differs
  slow_link,
  narrow_link,
  unplanned_cable,
  unplanned_device,
  wrong_port  // between the planned devices, so it is harmless
};
constexpr auto names_of(CablingFaultKind) {
  return names("absent_switch", "absent_node", "missing_cable", "crossed_cable", "slow_link", "narrow_link",
               "unplanned_cable", "unplanned_device", "wrong_port");
}

// A device or one of its ports, as a technician would look for it.
struct NamedPort {
  std::string name;         // in the plan, or else its own description
  std::optional<int> port;  // from 1: a switch's port, or which of a planned node's NICs
  bool is_nic = false;
  std::string description;  // its own
  std::optional<std::uint64_t> guid;

  std::string guid_text() const;  // "0x0002c90300a1b2c3"
  std::string place() const;      // "leaf3 port 7"
  std::string text() const;       // with the description and the GUID
};

using NamedCable = std::array<NamedPort, 2>;

struct CablingFault {
  CablingFaultKind kind = CablingFaultKind::missing_cable;
  std::string text;
  std::optional<NamedPort> device;         // that is absent or unplanned
  std::vector<NamedCable> planned, found;  // two of each for a swap
  std::optional<LinkRate> rate;
};

struct CablingCheck {
  Bandwidth link_speed;
  int planes = 1;
  bool compared = false;  // false if no host has a name of the plan's, so that only speeds are checked
  int planned_nodes = 0, planned_switches = 0, planned_cables = 0;
  int found_nodes = 0, found_switches = 0, found_cables = 0;  // of the plan's; all that are there if not compared
  int right_cables = 0;                                       // in the planned ports, at full speed
  int unnamed_adapters = 0, unrated_links = 0;
  std::string planned_host, found_host;  // an example of each
  std::vector<CablingFault> faults;      // in the order of their kinds
  std::vector<Fault> as_simulated;       // what is absent, missing or slow, as cluster.faults
  Findings findings;
};

CablingCheck study_cabling(const CablingPlan& plan, const DiscoveredFabric& fabric);

}  // namespace flopcast::core
