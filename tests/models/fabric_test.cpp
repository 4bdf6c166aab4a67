#include <fmt/core.h>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/breadth_first_search.hpp>
#include <map>
#include <numeric>

#include "models/base/random.hpp"
#include "models/collectives/pattern.hpp"
#include "models/fabric/cable_list.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fabrics.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

Cluster cluster_of(int gpus, const std::string& fabric = "", const std::string& faults = "") {
  return scenario_of(
             fmt::format(R"({{"cluster": {{"gpu": "h100-sxm", "gpus": {}, "fabric": {{{}}}, "faults": [{}]}}}})", gpus,
                         fabric, faults))
      .cluster;
}

using Counts = std::vector<int>;

TEST_CASE("switches and cables equal NVIDIA's SuperPOD tables", "[fabric]") {
  struct Row {
    int nodes, ports;
    Counts switches, cables;
  };
  // The H100 rows count four more node cables, for the fabric managers.
  for (const Row& row :
       {Row{31, 64, {8, 4}, {248, 256}}, Row{63, 64, {16, 8}, {504, 512}}, Row{95, 64, {24, 16}, {760, 768}},
        Row{127, 64, {32, 16}, {1016, 1024}}, Row{64, 64, {16, 8}, {512, 512}}, Row{128, 64, {32, 16}, {1024, 1024}},
        Row{256, 64, {64, 32}, {2048, 2048}}, Row{512, 64, {128, 128, 64}, {4096, 4096, 4096}},
        Row{1024, 64, {256, 256, 128}, {8192, 8192, 8192}}, Row{2048, 64, {512, 512, 256}, {16384, 16384, 16384}},
        Row{72, 144, {8, 4}, {576, 576}}, Row{144, 144, {16, 8}, {1152, 1152}}, Row{288, 144, {32, 18}, {2304, 2304}},
        Row{576, 144, {64, 36}, {4608, 4608}}, Row{1296, 144, {144, 72}, {10368, 10368}}}) {
    CAPTURE(row.nodes, row.ports);
    const FabricSummary fabric = fabric_of(cluster_of(8 * row.nodes, fmt::format(R"("switch_ports": {})", row.ports)));
    CHECK(fabric.switches_per_tier == row.switches);
    CHECK(fabric.cables_per_tier == row.cables);
  }
}

TEST_CASE("the storage network is sized to the storage", "[fabric]") {
  const auto switches_for = [](double node_gb_s, double system_gb_s) {
    const Bill bill = fabric_of(cluster_of(8 * 127), {{node_gb_s * units::gb_s, system_gb_s * units::gb_s}}).bill;
    return std::ranges::find(bill, BillCategory::storage_network, &BillLine::category)->quantity;
  };
  // NVIDIA's SuperPOD has 16 for 127 nodes that read 40 GB/s each.
  CHECK(switches_for(40, 500) == Approx(16).margin(1));
  // One NFS server's clients share 32 ports through breakout cables.
  CHECK(switches_for(3, 10) == 1);
}

TEST_CASE("part-filled leaves are built and priced", "[fabric]") {
  const FabricSummary full = fabric_of(cluster_of(32 * 8, R"("switch_ports": 32)"));
  const FabricSummary one_more = fabric_of(cluster_of(33 * 8, R"("switch_ports": 32)"));
  CHECK(full.switches_per_tier[0] == 2 * 8);
  CHECK(one_more.switches_per_tier[0] == 3 * 8);
  CHECK(one_more.cost > full.cost * 33 / 32);
}

TEST_CASE("oversubscription divides the bisection and saves money", "[fabric]") {
  const FabricSummary full = fabric_of(cluster_of(512)),
                      thin = fabric_of(cluster_of(512, R"("oversubscription": "4:1")"));
  CHECK(full.bisection / units::gbps == Approx(256 * 400));
  CHECK(thin.bisection / units::gbps == Approx(64 * 400));
  CHECK(thin.cost < full.cost);
}

TEST_CASE("400 Gb/s and 50 GB/s are the same link", "[fabric]") {
  CHECK(cluster_of(16, R"("nic_gbps": "400Gb/s")").fabric.nic_speed ==
        cluster_of(16, R"("nic_gbps": "50GB/s")").fabric.nic_speed);
}

const std::vector<std::string> shapes = {R"("switch_ports": 4, "nics_per_node": 2)",
                                         R"("switch_ports": 8, "rail_optimized": false)",
                                         R"("switch_ports": 16, "pod_gpus": 48, "oversubscription": [1, 3])",
                                         R"("switch_ports": 10, "oversubscription": [2, 2], "nics_per_node": 3)",
                                         R"("switch_ports": 16, "topology": "dragonfly")",
                                         R"("switch_ports": 32, "topology": "leaf-spine")"};

TEST_CASE("no switch has more cables than ports, and hashed paths are real ones", "[fabric]") {
  for (const std::string& shape : shapes) {
    CAPTURE(shape);
    const Cluster cluster = cluster_of(184, shape + R"(, "routing": "ecmp")");
    const Topology topology(cluster);
    const SwitchNetwork& switches = topology.switches();
    const CableList list = cable_list(cluster, topology);
    boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS> graph(list.devices.size());
    int highest_port = 0;
    for (const Cable& cable : list.cables) {
      highest_port = std::max({highest_port, cable.to_port, cable.tier > 0 ? cable.from_port : 0});
      if (cable.tier > 0) boost::add_edge(cable.from, cable.to, graph);
    }
    CHECK(highest_port < cluster.fabric.switch_ports);
    CHECK(nodes_cut_off(list) == 0);

    std::vector<std::size_t> distance(list.devices.size());
    boost::breadth_first_search(
        graph, cluster.nodes(),
        boost::visitor(boost::make_bfs_visitor(boost::record_distances(distance.data(), boost::on_tree_edge()))));
    for (int leaf = 1; leaf < switches.switches_per_tier()[0]; ++leaf) {
      std::vector<Crossing> path;
      switches.hashed_path(0, leaf, hash_of(1, leaf), path);
      // A walk enters each switch as often as it leaves it, but for its two ends.
      std::map<std::pair<int, int>, int> balance = {{{0, 0}, 1}, {{0, leaf}, -1}};
      for (const auto [uplink, outward] : path) {
        balance[{switches.near_end(uplink).tier, switches.near_end(uplink).index}] += outward ? -1 : 1;
        balance[{switches.far_end(uplink).tier, switches.far_end(uplink).index}] += outward ? 1 : -1;
      }
      CHECK(std::ranges::all_of(balance, [](const auto& each) { return each.second == 0; }));
      CHECK(path.size() == (cluster.fabric.topology == Shape::dragonfly
                                ? std::clamp<std::size_t>(path.size(), distance[cluster.nodes() + leaf], 3)
                                : distance[cluster.nodes() + leaf]));
    }
  }
}

TEST_CASE("counting an exchange gives the loads of routing every pair", "[fabric]") {
  for (const std::string& shape : shapes) {
    for (const char* pxn : {"true", "false"}) {
      CAPTURE(shape, pxn);
      const Topology topology(cluster_of(92, shape + R"(, "pxn": )" + pxn));
      std::vector<int> gpus;
      for (int gpu = 0; gpu < 92; gpu += 1 + gpu % 3 / 2) gpus.push_back(gpu);
      Router router(topology);
      std::vector<double> difference(topology.link_count());
      router.exchange(gpus, 1.0 / count_of(gpus));
      for (const auto [link, load] : router.take()) difference[link] += load;
      for_each_edge(Pattern::exchange, topology, gpus,
                    [&](const Edge& edge) { route(edge, Pattern::exchange, 0, router); });
      for (const auto [link, load] : router.take()) difference[link] = std::abs(difference[link] - load);
      CHECK(std::ranges::max(difference) < 1e-9);
    }
  }
}

TEST_CASE("NCCL's two trees span the nodes, and no node is inside both", "[fabric]") {
  // Node 0 is the root, and a node's height is its lowest set bit.
  Counts parents;
  for (int node = 0; node < 14; ++node) parents.push_back(tree_parent(0, node, 14));
  CHECK(parents == Counts{-1, 2, 4, 2, 8, 6, 4, 6, 0, 10, 12, 10, 8, 12});
  for (int nodes = 2; nodes <= 40; ++nodes) {
    std::vector<Counts> children(2, Counts(nodes));
    for (int tree = 0; tree < 2; ++tree) {
      for (int node = 0; node < nodes; ++node) {
        int depth = 0;
        for (int at = node; at >= 0 && depth <= nodes; at = tree_parent(tree, at, nodes)) ++depth;
        CHECK(depth <= std::log2(nodes) + 2);
        if (tree_parent(tree, node, nodes) >= 0) ++children[tree][tree_parent(tree, node, nodes)];
      }
    }
    for (int node = nodes % 2; node < nodes; ++node) CHECK(children[0][node] * children[1][node] == 0);
  }
}

TEST_CASE("fabrics and faults that cannot exist are refused with a remedy", "[fabric]") {
  const auto refusal = [](const Cluster& cluster) { return refusal_of([&] { const Topology topology(cluster); }); };
  CHECK(contains(refusal(cluster_of(4096, R"("topology": "leaf-spine")")), "fat-tree"));
  CHECK(contains(refusal(cluster_of(64, "", R"({"kind": "nic", "node": 8})")), "0 to 7"));
  CHECK(contains(refusal(cluster_of(512, "", R"({"kind": "cable", "uplink": 32})")), "0 to 31"));
}

TEST_CASE("a dead top-of-rack switch cuts off its nodes", "[fabric]") {
  const Cluster cluster = cluster_of(256, R"("rail_optimized": false)", R"({"kind": "switch", "switch": 2})");
  CHECK(nodes_cut_off(cable_list(cluster, Topology(cluster))) == 32 / 8);
}

TEST_CASE("a fabric buys no uplinks for half-empty leaves or a last pod that is not there", "[fabric]") {
  CHECK(fabric_of(cluster_of(256, R"("switch_ports": 128)")).cables_per_tier == Counts{256, 256});
  CHECK(fabric_of(cluster_of(2304)).cables_per_tier == Counts{2304, 2304, 2304});
}

TEST_CASE("a fault is located by the keys of its kind, and a switch must suit its transport", "[fabric]") {
  const auto with = [](const std::string& setting) {
    return scenario_of(R"({"cluster": {"gpu": "h100-sxm", "gpus": 256}})", {setting}).cluster;
  };
  CHECK(with(R"(cluster.faults={"kind": "cable", "node": 3, "nic": 1})").faults.at(0).kind == FaultKind::nic);
  CHECK(contains(refusal_of([&] { with(R"(cluster.faults={"kind": "switch", "node": 3})"); }), "Give tier and switch"));
  CHECK(contains(refusal_of([&] { with("cluster.fabric.switch=tomahawk5"); }), "cannot carry InfiniBand"));
}

TEST_CASE("a speed between two kinds of port costs no more than the faster", "[fabric]") {
  const auto cost_at = [](int gbps) {
    const Scenario scenario = scenario_of(R"({"cluster": {"gpu": "h100-sxm", "gpus": 1024}})",
                                          {fmt::format("cluster.fabric.nic_gbps={}", gbps)});
    return fabric_of(scenario.cluster).cost;
  };
  for (const auto& [odd, next] : {std::pair{101, 200}, {201, 400}, {399, 400}, {401, 800}})
    CHECK(cost_at(odd) <= cost_at(next));
}

TEST_CASE("Ethernet takes cheaper optics, unless the scenario prices them", "[fabric]") {
  const auto optics = [](std::initializer_list<std::string> settings) {
    const Scenario scenario = scenario_of(R"({"cluster": {"gpu": "h100-sxm", "gpus": 64}})", settings);
    const Bill bill = fabric_of(scenario.cluster).bill;
    return std::ranges::find(bill, BillCategory::optics, &BillLine::category)->unit_price / units::usd;
  };
  // A 400G link has one twin-port optic's worth: $612 to $1,102 branded, and $550 compatible.
  CHECK(optics({}) - optics({"cluster.fabric=roce"}) == Approx((612 + 1102) / 2 - 550).margin(5));
  CHECK(optics({"cluster.fabric=roce", R"(cluster.fabric.link={"base": "400g", "short_optics_usd": 900})"}) == 900);
}

}  // namespace
}  // namespace flopcast::core
