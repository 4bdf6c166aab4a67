#include <set>

#include "engine/io/readers/ibnetdiscover.hpp"
#include "engine/study/check/cabling_check.hpp"
#include "fuzz/target.hpp"

using namespace flopcast::core;

namespace {

// Two nodes of two NICs, on two rails under a spine.
CablingPlan small_plan() {
  CableList list{{{"node0", 0}, {"node1", 0}, {"leaf0", 1}, {"leaf1", 1}, {"spine0", 2}}};
  for (const int rail : {0, 1}) {
    for (const int node : {0, 1})
      list.cables.push_back({.from = node, .from_port = rail, .to = 2 + rail, .to_port = node});
    list.cables.push_back({.from = 2 + rail, .from_port = 2, .to = 4, .to_port = rail, .tier = 1});
  }
  return {list, 400 * units::gbps};
}

}  // namespace

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return fuzz(data, size, [](std::string_view bytes) {
    const DiscoveredFabric fabric = read_ibnetdiscover({"input", std::make_shared<const std::string>(bytes)});
    std::set<DevicePort> used;
    for (const DiscoveredLink& link : fabric.links) {
      for (const DevicePort end : link.ends) {
        insist(end.device >= 0 && end.device < count_of(fabric.devices) && used.insert(end).second);
        insist(end.port >= 0 && end.port < most_infiniband_ports);
      }
    }
    const CablingCheck check = study_cabling(small_plan(), fabric);
    insist(check.right_cables == check.planned_cables || !check.findings.empty());
  });
}
