#include <fmt/core.h>
#include <map>
#include <numeric>
#include <random>

#include "engine/io/readers/ibnetdiscover.hpp"
#include "engine/present/cabling_answer.hpp"
#include "tests/support/answers.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace cabling_test {

using Kind = CablingFaultKind;

// A fabric as it was built from a plan, to which mistakes can be added.
struct Built {
  struct Wire {
    DevicePort lower, upper;
    std::string rate = "4xNDR";
  };

  explicit Built(const std::string& cluster)
      : resolved(resolved_of(R"({"cluster": {"gpu": "h100-sxm", )" + cluster + "}}")),
        plan(cabling_plan(resolved.scenario)),
        devices(plan.list.devices) {
    for (int cable = 0; cable < count_of(plan.list.cables); ++cable)
      wires.push_back({plan.ends_of(cable)[0], plan.ends_of(cable)[1]});
  }

  Wire& wire_at(DevicePort port) { return wires[plan.cable_at(port)]; }
  const std::string& name(DevicePort port) const { return devices[port.device].name; }
  int first_of_tier(int tier) const {
    return static_cast<int>(std::ranges::find(devices, tier, &Device::tier) - devices.begin());
  }
  std::vector<DevicePort> uplinks(int device) const {
    std::vector<DevicePort> ports;
    for (const Wire& wire : wires) {
      if (wire.lower.device == device) ports.push_back(wire.lower);
    }
    return ports;
  }
  void unplug(DevicePort port) {
    std::erase_if(wires, [port](const Wire& wire) { return wire.lower == port; });
  }
  void remove(int device) {
    std::erase_if(wires, [=](const Wire& wire) { return wire.lower.device == device || wire.upper.device == device; });
  }
  int add(const std::string& name, int tier) {
    devices.push_back({name, tier});
    return count_of(devices) - 1;
  }

  bool is_host(DevicePort end) const { return devices[end.device].tier == 0; }
  // Scrambled, so that the file's order says nothing of the plan's.
  std::uint64_t guid(DevicePort end) const {
    return (std::uint64_t{256} * end.device + (is_host(end) ? end.port : 0) + 1) * 0x9E3779B97F4A7C15;
  }
  std::string id(DevicePort end) const { return fmt::format("\"{}-{:016x}\"", is_host(end) ? 'H' : 'S', guid(end)); }
  std::string port(DevicePort end) const {
    return is_host(end) ? fmt::format("[1]({:x}) ", guid(end)) : fmt::format("[{}]", end.port + 1);
  }
  std::string description(DevicePort end) const {
    constexpr std::array numbers = {0, 3, 4, 5, 6, 9, 10, 11, 12, 1, 7};  // a DGX's last two are for storage
    if (!is_host(end)) return managed ? "MF0;site-" + name(end) + ":MQM9700/U1" : "Quantum-2 Mellanox Technologies";
    return name(end).empty() ? "MT4129 ConnectX7   Mellanox Technologies"
                             : fmt::format("{} mlx5_{}", name(end), numbers.at(end.port));
  }

  std::string text() const {
    std::map<std::uint64_t, std::string> records;
    for (const Wire& wire : wires) {
      for (const auto& [own, peer] : {std::pair(wire.lower, wire.upper), std::pair(wire.upper, wire.lower)}) {
        std::string& record = records[guid(own)];
        if (record.empty()) {
          record = fmt::format(
              "\nvendid=0x2c9\ndevid=0x1021\nsysimgguid=0x{0:x}\n{1}guid=0x{0:x}\n{2} {3}\t\t# \"{4}\"{5}\n", guid(own),
              is_host(own) ? "ca" : "switch", is_host(own) ? "Ca\t1" : "Switch\t65", id(own), description(own),
              is_host(own) ? "" : " enhanced port 0 lid 7 lmc 0");
        }
        record += fmt::format("{}\t{}{}\t\t# {}\"{}\" lid 9 {}\n", port(own), id(peer), port(peer),
                              is_host(own) ? "lid 8 lmc 0 " : "", description(peer), wire.rate);
      }
    }
    std::string all = "#\n# Topology file: generated on Mon Jan  4 09:00:00 2027\n#\n";
    for (const auto& [number, record] : records) all += record;
    return all;
  }

  CablingCheck check() const {
    return study_cabling(plan, read_ibnetdiscover({"fabric.txt", std::make_shared<const std::string>(text())}));
  }

  // The check finds this and nothing else.
  CablingCheck expect(Kind kind, const std::vector<std::string>& names) const {
    CablingCheck result = check();
    for (const CablingFault& fault : result.faults) UNSCOPED_INFO(fault.text);
    REQUIRE(result.faults.size() == 1);
    CHECK(name_of(result.faults[0].kind) == name_of(kind));
    for (const std::string& name : names) CHECK_THAT(result.faults[0].text, Catch::Contains(name + " "));
    return result;
  }

  Resolved resolved;
  CablingPlan plan;
  std::vector<Device> devices;
  std::vector<Wire> wires;
  bool managed = false;
};

// Two tiers with one leaf a rail, and with two; three tiers; and whole nodes on a leaf.
constexpr std::array shapes = {R"("gpus": 64, "fabric": {"switch_ports": 16})",
                               R"("gpus": 128, "fabric": {"switch_ports": 16})",
                               R"("gpus": 256, "fabric": {"switch_ports": 16})",
                               R"("gpus": 256, "fabric": {"switch_ports": 16, "rail_optimized": false})"};

TEST_CASE("Each planted miscabling is found once, and by name", "[cabling]") {
  const char* shape = GENERATE(from_range(shapes));
  CAPTURE(shape);
  Built built(shape);
  const int leaf = built.first_of_tier(1), top_tier = built.devices.back().tier;
  const int below_top = built.first_of_tier(top_tier - 1);
  const DevicePort nic{3, 2}, nics_leaf = built.plan.peer_of(nic);
  REQUIRE(top_tier == (built.plan.nodes() > 16 ? 3 : 2));

  SECTION("none") {
    const CablingCheck result = built.check();
    CHECK(result.findings.empty());
    CHECK(result.right_cables == count_of(built.wires));
  }
  SECTION("a node's cable is missing") {
    built.unplug(nic);
    const CablingCheck result = built.expect(Kind::missing_cable, {built.name(nic) + " NIC 3", built.name(nics_leaf)});
    CHECK(result.as_simulated == std::vector<Fault>{{.kind = FaultKind::nic, .node = 3, .nic = 2, .speed = 0}});
    CHECK_FALSE(workable(result.findings));
  }
  SECTION("an uplink is missing, and its fault is that cable's") {
    const DevicePort uplink = built.uplinks(GENERATE(true, false) ? leaf + 1 : below_top + 2).at(5);
    built.unplug(uplink);
    const CablingCheck result = built.expect(
        Kind::missing_cable,
        {fmt::format("{} port {}", built.name(uplink), uplink.port + 1), built.name(built.plan.peer_of(uplink))});
    Machine machine = built.resolved.scenario.cluster;
    machine.faults = result.as_simulated;
    const Topology topology(machine);
    int dead = 0;
    topology.switches().for_each_cable([&](Uplink each) {
      if (topology.speed_of(each) > 0) return;
      ++dead;
      const SwitchId far = topology.switches().far_end(each);
      CHECK(built.first_of_tier(far.tier + 1) + far.index == built.plan.peer_of(uplink).device);
    });
    CHECK(dead == 1);
  }
  SECTION("two nodes' cables are swapped between leaves") {
    const DevicePort other{6, 5};
    std::swap(built.wire_at(nic).upper, built.wire_at(other).upper);
    built.expect(Kind::crossed_cable, {built.name(nic), built.name(other)});
  }
  SECTION("one node's cables are swapped, which matters only between rails") {
    std::swap(built.wire_at(nic).upper, built.wire_at({3, 7}).upper);
    built.expect(built.resolved.scenario.cluster.fabric.rail_optimized ? Kind::crossed_cable : Kind::wrong_port,
                 {built.name(nic) + " NIC 3", built.name(nic) + " NIC 8"});
  }
  SECTION("two uplinks are swapped") {
    const int first = GENERATE(true, false) ? leaf : below_top;
    const DevicePort one = built.uplinks(first).front(), other = built.uplinks(first + 1).back();
    std::swap(built.wire_at(one).upper, built.wire_at(other).upper);
    built.expect(Kind::crossed_cable, {built.name(one), built.name(other)});
  }
  SECTION("a cable is in another port of the right switch") {
    const DevicePort moved = GENERATE(true, false) ? nic : built.uplinks(below_top).front();
    built.wire_at(moved).upper.port = 40;
    CHECK(workable(built.expect(Kind::wrong_port, {built.name(moved), "port 41"}).findings));
  }
  SECTION("a node's cable is in a spine") {
    built.wire_at(nic).upper = {built.first_of_tier(2), 40};
    built.expect(Kind::crossed_cable, {built.name(nic), built.name(built.wire_at(nic).upper)});
  }
  SECTION("a link has two lanes") {
    built.wire_at(nic).rate = "2xNDR";
    CHECK(built.expect(Kind::narrow_link, {built.name(nic), "200 of 400"}).as_simulated.at(0).speed == Approx(0.5));
  }
  SECTION("a link runs at HDR") {
    built.wire_at(built.uplinks(leaf).back()).rate = "4xHDR";
    built.expect(Kind::slow_link, {built.name({leaf}), "200 of 400"});
  }
  SECTION("a node is absent") {
    built.remove(5);
    built.expect(Kind::absent_node, {built.name({5})});
  }
  SECTION("a switch is absent") {
    const std::array devices = {leaf, leaf + 3, leaf + 7, built.first_of_tier(2) + 1, count_of(built.devices) - 1};
    const int device = devices.at(GENERATE(range(0, 5)));
    built.remove(device);
    built.expect(Kind::absent_switch, {built.name({device})});
  }
  SECTION("a host is not in the plan") {
    const int host = built.add("storage1", 0);
    built.wires.push_back({{host, 0}, {leaf, 40}, "2xHDR"});
    built.wires.push_back({{host, 1}, {leaf + 1, 40}});
    built.expect(Kind::unplanned_device, {"storage1"});
  }
  SECTION("a node has an HCA too many") {
    built.wires.push_back({{3, 8}, {leaf, 40}});
    built.expect(Kind::unplanned_device, {"mlx5_12"});
  }
  SECTION("a switch is not in the plan") {
    const DevicePort extra{built.add("", 2), 0};
    built.wires.push_back({{leaf, 40}, extra});
    CHECK(built.expect(Kind::unplanned_device, {}).faults[0].device->guid == built.guid(extra));
  }
  SECTION("a cable is not in the plan") {
    built.wires.push_back({{leaf, 40}, {leaf + 1, 40}});
    built.expect(Kind::unplanned_cable, {built.name({leaf}), built.name({leaf + 1})});
  }
  SECTION("names differ in case and domain, and some hosts have none") {
    built.devices[1].name += ".cluster.example.com";
    for (char& letter : built.devices[2].name) letter = static_cast<char>(std::toupper(letter));
    built.devices[3].name = "";
    built.devices[4].name = "localhost";
    const CablingCheck result = built.check();
    CHECK(result.faults.empty());
    CHECK(result.unnamed_adapters == 16);
  }
  SECTION("a host with no name has swapped a cable with one that has") {
    built.devices[6].name = "";
    std::swap(built.wire_at(nic).upper, built.wire_at({6, 5}).upper);
    built.expect(Kind::crossed_cable, {built.name(nic), built.plan.list.devices[6].name});
  }
  SECTION("the installer chose every port at random, which is harmless") {
    std::mt19937 random(GENERATE(1, 2, 3));
    std::vector<int> ports(64);
    std::iota(ports.begin(), ports.end(), 0);
    for (int device = leaf; device < count_of(built.devices); ++device) {
      std::ranges::shuffle(ports, random);
      for (Built::Wire& wire : built.wires) {
        for (DevicePort* end : {&wire.lower, &wire.upper})
          end->port = end->device == device ? ports[end->port] : end->port;
      }
    }
    CHECK(workable(built.check().findings));
    built.wires.pop_back();
    CHECK(std::ranges::count_if(built.check().faults, [](const auto& each) { return each.kind != Kind::wrong_port; }) ==
          1);
  }
}

TEST_CASE("Several miscablings at once are each found", "[cabling]") {
  Built built(shapes[2]);
  const int leaf = built.first_of_tier(1);
  std::swap(built.wire_at({9, 0}).upper, built.wire_at({9, 1}).upper);
  built.wire_at({20, 4}).rate = "1xNDR";
  built.unplug({9, 6});
  built.unplug(built.uplinks(leaf).front());
  built.remove(30);
  built.remove(built.first_of_tier(2) + 9);
  std::vector<Kind> kinds;
  for (const CablingFault& fault : built.check().faults) kinds.push_back(fault.kind);
  CHECK(kinds == std::vector{Kind::absent_switch, Kind::absent_node, Kind::missing_cable, Kind::missing_cable,
                             Kind::crossed_cable, Kind::narrow_link});
}

TEST_CASE("Storage HCAs on every node hide no fault, and make none", "[cabling]") {
  Built built(shapes[1]);
  const int nodes = built.plan.nodes(), leaf = built.first_of_tier(1);
  const bool apart = GENERATE(true, false);
  for (const int hca : {9, 10}) {
    const int own = apart ? built.add("", 1) : leaf + hca;
    if (apart) built.wires.push_back({{own, 60}, {built.first_of_tier(2), 40 + hca}});
    for (int node = 0; node < nodes; ++node) built.wires.push_back({{node, hca}, {own, 20 + node}});
  }
  const auto expect = [&built](const std::vector<Kind>& kinds, const std::string& text) {
    std::vector<CablingFault> faults = built.check().faults;
    std::erase_if(faults, [](const CablingFault& fault) { return fault.kind == Kind::unplanned_device; });
    REQUIRE(std::ranges::equal(faults, kinds, {}, &CablingFault::kind));
    for (const CablingFault& fault : faults) CHECK_THAT(fault.text, Catch::Contains(text));
  };
  SECTION("none") { expect({}, ""); }
  SECTION("neighbouring rails are swapped") {
    const int nic = GENERATE(0, 2, 6);
    std::swap(built.wire_at({5, nic}).upper, built.wire_at({5, nic + 1}).upper);
    expect({Kind::crossed_cable}, fmt::format("node5 NIC {}", nic + 1));
  }
  SECTION("a cable of each kind is missing") {
    built.unplug({5, 3});
    built.unplug({5, 9});
    expect({Kind::missing_cable}, "node5 NIC 4");
  }
}

TEST_CASE("A missing cable of one plane leaves its NIC the others", "[cabling]") {
  Built built(R"("gpus": 128, "fabric": {"planes": 4, "switch_ports": 16})");
  built.managed = true;
  const std::string leaf = built.name(built.plan.peer_of({3, 2}));
  built.unplug({3, 2});
  const CablingCheck result = built.expect(Kind::missing_cable, {"(MF0;site-" + leaf + ":MQM9700/U1,"});
  CHECK(share_of_part_left({.node = 3, .nic = 2}, result.as_simulated, built.resolved.scenario.cluster.fabric) ==
        Approx(3.0 / 4));
  const Answer answer = cabling_answer(built.resolved, result);
  CHECK(number_in(answer, "cluster_faults.0.plane") == 0);
  CHECK(contains(finding_in(answer, "one_plane"), "one of 4 planes"));
}

TEST_CASE("A dragonfly and a single switch are checked too", "[cabling]") {
  Built built(GENERATE(R"("gpus": 128, "fabric": {"switch_ports": 16, "topology": "dragonfly"})", R"("gpus": 32)"));
  CHECK(built.check().findings.empty());
  built.wires.pop_back();
  built.expect(Kind::missing_cable, {});
}

TEST_CASE("With no host of the plan's name, only speeds are checked", "[cabling]") {
  Built built(shapes[0]);
  for (int node = 0; node < built.plan.nodes(); ++node) built.devices[node].name = fmt::format("other-{}", node);
  built.wire_at({2, 1}).rate = "4xEDR";
  const Answer answer = cabling_answer(built.resolved, built.expect(Kind::slow_link, {"other-2 mlx5_3"}));
  CHECK(contains(finding_in(answer, "hosts_unmatched"), "cluster.host_names"));
  CHECK_FALSE(answer.workable);
}

TEST_CASE("A fabric of another design is called so", "[cabling]") {
  Built built(shapes[2]);
  built.wires = Built(shapes[3]).wires;
  CHECK_FALSE(finding_in(cabling_answer(built.resolved, built.check()), "other_design").empty());
}

TEST_CASE("A long list of cabling faults is cut in the text, and whole in the data", "[cabling]") {
  Built built(shapes[0]);
  for (Built::Wire& wire : built.wires) wire.rate = "4xHDR";
  const Answer answer = cabling_answer(built.resolved, built.check());
  CHECK(answer.data.find("faults")->items().size() == built.wires.size());
  for (const Block& block : answer.pages.at(0).blocks) {
    if (const auto* table = std::get_if<Table>(&block)) CHECK(table->rows.size() <= 20);
  }
}

TEST_CASE("An Ethernet fabric has no InfiniBand cabling to check", "[cabling]") {
  CHECK(
      contains(refusal_of([] { return Built(R"("gpus": 64, "fabric": {"transport": "roce"})"); }), "only InfiniBand"));
}

}  // namespace cabling_test
}  // namespace flopcast::core
