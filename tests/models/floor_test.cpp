#include "models/floor/floor.hpp"

#include <fmt/core.h>
#include <cmath>
#include <map>
#include <set>

#include "models/floor/node_groups.hpp"
#include "models/hardware/host_pattern.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fabrics.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

using FloorEdits = std::initializer_list<std::string>;

Cluster housed(int gpus, FloorEdits edits = {}) {
  return scenario_of(fmt::format(R"({{"cluster": {{"gpu": "h100-sxm", "gpus": {}}}}})", gpus), edits).cluster;
}

Floor floor_of(const Cluster& cluster, int spares = 0) {
  return Floor({cluster, cluster.facility, spares, shelves_of(cluster.storage, 1),
                StorageTraffic{cluster.storage.node_read, cluster.storage.read}});
}

int transceivers_in(const FabricSummary& fabric, CableOrder::Transceivers CableOrder::* end) {
  int count = 0;
  for (const CableOrder& order : fabric.cables) count += order.network == NetworkKind::compute ? (order.*end).count : 0;
  return count;
}

TEST_CASE("16,384 NICs of 800G in four planes are 768 switches in two tiers", "[floor]") {
  const Cluster cluster = housed(16384, {"cluster.gpu=b300", "cluster.fabric=spectrum-x", "cluster.fabric.planes=4"});
  CHECK(cluster.fabric.switch_ports == 256);
  const FabricSummary fabric = fabric_of(cluster);
  CHECK(fabric.switches_per_tier == std::vector{4 * 128, 4 * 64});
  CHECK(fabric.cables_per_tier == std::vector{4 * 16384, 4 * 16384});
  CHECK(fabric.bisection / units::gbps == Approx(16384.0 / 2 * 800));
  CHECK(fabric.bill.front().quantity == 16384);
  // Every cage of every switch is full, and each NIC has one.
  CHECK(transceivers_in(fabric, &CableOrder::in_switches) == 768 * 64);
  CHECK(transceivers_in(fabric, &CableOrder::in_hosts) == 16384);
}

TEST_CASE("a 127-node SuperPOD has the transceivers and the switches of NVIDIA's parts list", "[floor]") {
  // RA-11333-001 V11, tables 7 and 8.
  const Cluster cluster = housed(8 * 127, {"cluster.facility.rack_kw=41"});
  const Floor floor = floor_of(cluster);
  const FabricSummary fabric = summarize_fabric(floor);
  CHECK(transceivers_in(fabric, &CableOrder::in_switches) == 1536);
  CHECK(transceivers_in(fabric, &CableOrder::in_hosts) == 508);
  std::map<NetworkKind, int> switches;
  for (const Equipment& device : floor.equipment)
    switches[device.network] += device.kind == EquipmentKind::network_switch;
  CHECK(switches[NetworkKind::compute] == 48);
  CHECK(switches[NetworkKind::storage] == 16);
  CHECK(switches[NetworkKind::in_band] == 8);
  CHECK(switches[NetworkKind::out_of_band] == 8);
  CHECK(floor.nodes_per_rack == 4);
}

TEST_CASE("on any floor, nothing overlaps, no rack is over its power, and no port or cage is misused", "[floor]") {
  RandomStream random(21, "floors");
  const auto pick = [&](std::initializer_list<const char*> choices) {
    return choices.begin()[random.below(count_of(choices))];
  };
  for (int trial = 0; trial < 60; ++trial) {
    const std::string json = fmt::format(
        R"({{"cluster": {{"gpu": "{}", "gpus": {}, "storage": "{}", "facility": {{"racks_per_row": {}}},
            "fabric": {{"transport": "{}", "planes": {}, "rail_optimized": {}, {}}}}}}})",
        pick({"h100-sxm", "b300", "gb300", "l40s", "a100-sxm-80gb"}), 9 + random.below(2500),
        pick({"lustre", "nfs", "object"}), pick({"3", "24"}), pick({"infiniband", "spectrum-x", "roce"}),
        pick({"1", "1", "2", "4"}), pick({"true", "false"}),
        pick({R"("oversubscription": 1)", R"("oversubscription": 2)",
              R"("oversubscription": [3, 2], "switch_ports": 18)", R"("topology": "dragonfly")",
              R"("pod_gpus": 256)"}));
    CAPTURE(json);
    const Cluster cluster = scenario_of(json).cluster;
    const Floor floor = floor_of(cluster, trial % 3);

    std::set<std::pair<int, int>> units_taken;
    std::vector<Watts> loads(floor.racks.size());
    bool racked = true;
    for (const Equipment& device : floor.equipment) {
      loads[device.rack] += device.peak_power;
      for (int unit = device.lowest_unit; unit < device.lowest_unit + device.rack_units; ++unit)
        racked &= unit >= 0 && unit < 42 && units_taken.insert({device.rack, unit}).second;
    }
    CHECK(racked);
    CHECK(std::ranges::max(loads) <= cluster.facility.rack_limit * (1 + 1e-9));
    std::set<std::pair<Metres, Metres>> spots;
    for (const Rack& rack : floor.racks) spots.insert({rack.x, rack.y});
    CHECK(spots.size() == floor.racks.size());

    std::set<std::pair<int, int>> ports;
    std::map<std::pair<int, int>, Medium> cages;
    bool once = true, exists = true, one_medium = true, reaches = true;
    for_each_bundle(floor, [&](const Bundle& bundle) {
      for (const LaidCable& cable : bundle.cables) {
        const Rack &here = floor.racks[floor.equipment[cable.from.device].rack],
                   &there = floor.racks[floor.equipment[cable.to.device].rack];
        const double apart = std::abs((here.x - there.x) / units::metre) + std::abs((here.y - there.y) / units::metre);
        reaches &= cable.length() > apart * units::metre && cable.length() <= reach_of(bundle.medium);
        for (const Port& end : {cable.from, cable.to}) {
          once &= ports.insert({end.device, end.number}).second;
          const Equipment& device = floor.equipment[end.device];
          if (device.kind != EquipmentKind::network_switch || device.network != bundle.network.kind) continue;
          exists &= end.number < bundle.network.ports;
          const int lanes = bundle.network.wiring ? bundle.network.wiring->links_per_cage() : 1;
          one_medium &=
              cages.try_emplace({end.device, end.number / lanes}, bundle.medium).first->second == bundle.medium;
        }
      }
    });
    CHECK((once && exists && one_medium && reaches));
    CHECK(total(itemized_networks(floor), &BillLine::unit_price) /
              total(summarize_fabric(floor).bill, &BillLine::unit_price) ==
          Approx(1));
  }
}

TEST_CASE("lengths choose the medium and set the price", "[floor]") {
  const auto node_cables = [](int gpus, FloorEdits edits) { return fabric_of(housed(gpus, edits)).cables.front(); };
  // Four nodes and their switch fill one rack of 45 kW.
  CHECK(node_cables(1024, {"cluster.fabric.rail_optimized=false", "cluster.facility.rack_kw=45"}).medium ==
        Medium::copper);
  CHECK(node_cables(1024, {"cluster.facility.rack_kw=45"}).medium == Medium::multimode);
  const FloorEdits one_long_row = {"cluster.facility.rack_kw=11", "cluster.facility.racks_per_row=1000"};
  const FabricSummary spread = fabric_of(housed(2048, one_long_row));
  CHECK(std::ranges::count(spread.cables, Medium::single_mode, &CableOrder::medium) > 0);
  CHECK(spread.cost > fabric_of(housed(2048)).cost);

  // A link costs $1,280 with 30 m of fibre, and each metre $3.20.
  const CableOrder order = node_cables(256, {});
  double metres = 0;
  for (std::size_t stock = 0; stock < stock_metres.size(); ++stock)
    metres += order.by_length.at(stock) * stock_metres.at(stock);
  CHECK(order.bill_line().unit_price / units::usd == Approx(1280 + 3.2 * (metres / 256 - 30)));
}

TEST_CASE("a rack's circuits carry it with a feed lost and the breakers derated", "[floor]") {
  const double circuit_kw = std::sqrt(3.0) * 415 * 60 / 1000;
  CHECK(housed(64).facility.circuits_for(136.8 * units::kilowatt) == std::ceil(136.8 / (0.8 * circuit_kw)));
  const auto nodes_in_a_rack = [](FloorEdits edits) { return floor_of(housed(64, edits)).nodes_per_rack; };
  const std::string rack = "cluster.facility.rack_kw=80", circuit = "cluster.facility.circuits_per_feed=1",
                    amps = "cluster.facility.breaker_amps=32";
  // One 32 A circuit is 23 kW, and a node 10.2.
  CHECK(nodes_in_a_rack({rack, circuit, amps}) == 1);
  CHECK(nodes_in_a_rack({rack, circuit, amps, "cluster.facility.breaker_derating=1"}) == 2);
  // The SuperPOD's three feeds, of which any two carry four nodes.
  CHECK(nodes_in_a_rack({rack, circuit, amps, "cluster.facility.breaker_derating=1", "cluster.facility.feeds=3"}) == 4);
}

TEST_CASE("the speeds of a NIC's planes add", "[floor]") {
  const auto nic_gbps = [](const std::string& faults) {
    const Topology topology(
        housed(64, {"cluster.fabric=spectrum-x", "cluster.fabric.planes=4", "cluster.faults=" + faults}));
    return topology.capacity(topology.nic_link(1, 2, true)) / units::gbps;
  };
  CHECK(nic_gbps(R"({"kind": "plane"})") == Approx(300));
  CHECK(nic_gbps(R"([{"kind": "plane", "plane": 1}, {"kind": "plane", "plane": 3, "speed": 0.5}])") == Approx(250));
  CHECK(nic_gbps(R"({"kind": "switch"})") == Approx(300));
  CHECK(nic_gbps(R"([{"kind": "switch"}, {"kind": "switch", "plane": 2}])") == Approx(200));
  CHECK(nic_gbps(R"([{"kind": "plane"}, {"kind": "nic", "node": 1, "nic": 2, "plane": 0}])") == Approx(300));
  CHECK(nic_gbps(R"([{"kind": "plane"}, {"kind": "nic", "node": 1, "nic": 2, "plane": 1}])") == Approx(200));
  CHECK(nic_gbps(R"({"kind": "nic", "node": 1, "nic": 2})") == 0);
  CHECK(contains(refusal_of([&] { nic_gbps(R"({"kind": "plane", "plane": 4})"); }), "Give 0 to 3"));
  CHECK(contains(refusal_of([] { housed(64, {R"(cluster.faults={"kind": "plane"})"}); }), "no plane"));
}

TEST_CASE("a scheduler's groups never cut an NVL72 rack", "[floor]") {
  // A 64-port leaf takes 32 trays, which is no whole number of racks.
  const Cluster cluster = housed(20 * 72, {"cluster.gpu=gb200"});
  const std::vector<NodeGroups> levels = node_groups(floor_of(cluster));
  CHECK(levels.front().count() == 20);
  CHECK(levels.back().count() == 1);
  for (const NodeGroups& level : levels)
    CHECK(std::ranges::all_of(level.first_nodes, [](int node) { return node % 18 == 0; }));
}

TEST_CASE("host names follow the pattern, and shorten as Slurm's do", "[floor]") {
  CHECK(HostPattern("gpu{node:001}").name(41, 4) == "gpu042");
  CHECK(HostPattern("r{rack:1}-n{slot:01}-ib").name(19, 18) == "r2-n02-ib");
  for (const char* bad : {"gpu", "r{rack}", "GPU{node}", "a b{node}", "1{node}", "n{node}-", "n{nod}", "n{node",
                          "n{node:x}", "$(id){node}"})
    CHECK(contains(refusal_of([&] { housed(16, {std::string("cluster.host_names=") + bad}); }), "host_names"));
  const auto shortened = [](const std::vector<std::string>& names) { return host_list(names); };
  CHECK(shortened({"n8", "n9", "n10", "n12"}) == "n[8-10,12]");
  CHECK(shortened({"n098", "n099", "n100", "m1"}) == "n[098-100],m1");
  CHECK(shortened({"n1-ib", "n2-ib"}) == "n1-ib,n2-ib");
}

}  // namespace
}  // namespace flopcast::core
