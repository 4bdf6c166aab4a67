#include "engine/present/fabric_view.hpp"

#include <fmt/core.h>

#include "engine/io/scenario/scenario_file.hpp"
#include "engine/study/fabric/fabric_map.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

Resolved small_fabric(const std::string& fabric) {
  return resolved_of(fmt::format(
      R"({{"cluster": {{"gpu": "h100-sxm", "gpus": 96, "fabric": {{"switch_ports": 8, "nics_per_node": 4, {}}}}}}})",
      fabric));
}

FabricMap map_of(const Resolved& resolved) {
  const Topology topology(resolved.scenario.cluster);
  return {resolved.scenario.cluster, topology, std::vector<double>(topology.link_count()), {}};
}

Resolved after_click(const Resolved& resolved, const ScenarioEdit& edit) {
  Document document = resolved.document;
  for (const auto& [key, text] : edit.settings) apply_setting(document, key, text);
  return resolve(document, test_library());
}

// By the speeds of the topology that the simulation routes over.
std::vector<int> slowed_cables(const FabricMap& map) {
  std::vector<int> slowed;
  for (int i = 0; i < count_of(map.list().cables); ++i) {
    if (map.list().cables[i].speed < 1) slowed.push_back(i);
  }
  return slowed;
}

}  // namespace

TEST_CASE("Each cable's edit fails that cable alone, and the next repairs it", "[fabric view]") {
  const std::string fabric =
      GENERATE(R"("topology": "fat_tree")", R"("topology": "dragonfly")", R"("routing": "ecmp")", R"("planes": 2)");
  const Resolved sound = small_fabric(fabric);
  const FabricMap map = map_of(sound);
  REQUIRE(map.list().cables.back().tier == 2);
  for (int cable = 0; cable < count_of(map.list().cables); ++cable) {
    CAPTURE(fabric, cable);
    const Resolved broken = after_click(sound, map.toggle_cable(cable));
    const FabricMap then = map_of(broken);
    REQUIRE(slowed_cables(then) == std::vector{cable});
    CHECK(then.list().cables[cable].speed == Approx(1 - 1.0 / map.planes()));
    CHECK(then.cable_health(cable) == Health::failed);
    CHECK(after_click(broken, then.toggle_cable(cable)).scenario.cluster.faults.empty());
  }
}

TEST_CASE("Each switch's edit fails its own cables, and is seen at every level", "[fabric view]") {
  const Resolved sound = small_fabric(R"("topology": "fat_tree")");
  const FabricMap map = map_of(sound);
  const CableList& list = map.list();
  for (int device = sound.scenario.cluster.nodes(); device < count_of(list.devices); ++device) {
    std::vector<int> own;
    for (int i = 0; i < count_of(list.cables); ++i) {
      if (list.cables[i].from == device || list.cables[i].to == device) own.push_back(i);
    }
    const FabricMap then = map_of(after_click(sound, fabric_view(map, {device}).edits.front()));
    CHECK(slowed_cables(then) == own);
    CHECK(std::ranges::count(fabric_view(then, {}).chart.nodes, Health::failed, &NetworkNode::health) == 1);
    const FabricView ports = fabric_view(then, {device});
    CHECK(std::ranges::count(ports.chart.edges, Health::failed, &NetworkEdge::health) == count_of(own));
    CHECK(ports.edits.back().label == "Repair " + list.devices[device].name);
  }
}

TEST_CASE("A repair removes every fault on its cable, and no other", "[fabric view]") {
  const Resolved broken = after_click(small_fabric(R"("planes": 2)"), {"", {{"cluster.faults", R"([
    {"kind": "nic", "node": 0, "nic": 1, "speed": 0.5}, {"kind": "cable", "node": 0, "nic": 1, "plane": 1},
    {"kind": "cable", "node": 0, "nic": 1, "loss": 0.001}])"}}});
  const FabricMap map = map_of(broken);
  CHECK(map.cable_health(1) == Health::slowed);
  const std::vector<Fault> left = after_click(broken, map.toggle_cable(1)).scenario.cluster.faults;
  REQUIRE(left.size() == 1);
  CHECK(left.front().plane == 1);
}

}  // namespace flopcast::core
