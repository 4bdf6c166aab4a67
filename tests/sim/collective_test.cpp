#include <fmt/core.h>

#include "engine/sim/network/collective_run.hpp"
#include "engine/sim/network/traffic.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fabrics.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

constexpr Bytes large = 8 * units::gib;

Seconds time_of(const Scenario& scenario, const Call& call, bool exact = false) {
  Context context;
  CollectiveRun run(scenario.cluster, scenario.training.placement, scenario.seed, context);
  const Transfer transfer = run.tune(call).value();
  return exact ? run.exact_time(transfer) : transfer.time_alone;
}

Scenario h100s(int gpus, std::initializer_list<std::string> settings = {}) {
  return scenario_of(fmt::format(R"({{"cluster": {{"gpu": "h100-sxm", "gpus": {}}}}})", gpus), settings);
}

// One GPU a node, on 50 GB/s links that lose nothing and take no time.
Scenario ideal(int gpus) {
  return scenario_of(fmt::format(R"({{"cluster": {{"gpus": {}, "gpus_per_node": 1,
    "gpu": {{"base": "h100-sxm", "architecture": {{"collective_launch_us": 0, "hop_ll_us": 0, "hop_ll128_us": 0, "hop_simple_us": 0, "peer_us": 0, "ramp_kib": 0}}}},
    "fabric": {{"nic_gbps": "50 GB/s", "transport": {{"goodput": 1, "incast_efficiency": 1, "latency_us": 0, "handshake_us": 0, "switch_latency_us": 0, "ramp_kib": 0}}}}}}}})",
                                 gpus));
}

TEST_CASE("on ideal links, collectives take what their formulas say", "[collective]") {
  for (const bool exact : {false, true}) {
    const auto ms = [exact](int ranks, Collective collective, Algorithm algorithm) {
      return time_of(ideal(ranks), {collective, 100 * units::megabyte, algorithm}, exact) / units::millisecond;
    };
    CHECK(ms(8, Collective::all_reduce, Algorithm::ring) == Approx(3.5));  // 2 (n - 1) / n x 2 ms
    CHECK(ms(8, Collective::all_gather, Algorithm::ring) == Approx(1.75));
    CHECK(ms(8, Collective::broadcast, Algorithm::ring) == Approx(2));
    CHECK(ms(8, Collective::all_to_all, Algorithm::automatic) == Approx(1.75));
    // An inner node of one tree sends its half three times, and as a leaf of the other once. A pair sends each half
    // once.
    CHECK(ms(16, Collective::all_reduce, Algorithm::tree) == Approx(4));
    CHECK(ms(2, Collective::all_reduce, Algorithm::tree) == Approx(2));
  }
  CHECK(time_of(ideal(2048), {Collective::all_to_all, units::gib}) / units::millisecond == Approx(21.5).epsilon(0.002));
}

TEST_CASE("a ring's latency grows with its ranks, and a tree's with their logarithm", "[collective]") {
  const auto growth = [](Algorithm algorithm) {
    const auto at = [algorithm](int ranks) {
      Scenario scenario = ideal(ranks);
      scenario.cluster.fabric.transport.latency = 5 * units::microsecond;
      return time_of(scenario, {Collective::all_reduce, units::byte, algorithm}) / units::microsecond;
    };
    return std::pair{at(4), at(64)};
  };
  CHECK(growth(Algorithm::ring).first == Approx(2 * 3 * 5).epsilon(1e-4));
  CHECK(growth(Algorithm::ring).second == Approx(2 * 63 * 5).epsilon(1e-4));
  CHECK(growth(Algorithm::tree).second == Approx(2 * 6 * 5).epsilon(1e-4));
}

TEST_CASE("times are positive and never fall as the size grows; a group of one costs nothing", "[collective]") {
  for (const int gpus : {2, 8, 20, 512}) {
    const Scenario scenario = h100s(gpus);
    Context context;
    CollectiveRun run(scenario.cluster, Placement::packed, 1, context);
    Seconds last;
    for (Bytes size = units::byte; size <= 16 * units::gib; size *= 2) {
      const Seconds time = run.tune({Collective::all_reduce, size})->time_alone;
      CHECK((time > Seconds{} && time >= last));
      last = time;
    }
  }
  CHECK(time_of(h100s(1), {Collective::all_reduce, large}) == Seconds{});
}

TEST_CASE("ECMP with one queue pair and random placement is far worse", "[collective]") {
  const Call ring{Collective::all_reduce, large, Algorithm::ring};
  const auto roce = [&](const std::string& setting) {
    return time_of(h100s(1024, {"cluster.fabric.transport=roce", "training.placement=random",
                                "cluster.fabric.queue_pairs=1", setting}),
                   ring);
  };
  CHECK(roce("cluster.fabric.routing=ecmp") > 2 * roce("cluster.fabric.routing=adaptive"));
  CHECK(roce("cluster.fabric.routing=ecmp") > 1.5 * roce("cluster.fabric.queue_pairs=32"));
}

TEST_CASE("4:1 hardly touches a packed ring, but slows all_to_all and a randomly placed ring", "[collective]") {
  const auto slowdown = [](Collective collective, const std::string& placement) {
    const Call call{collective, large, Algorithm::ring};
    return time_of(h100s(1024, {placement, "cluster.fabric.oversubscription=4"}), call) /
           time_of(h100s(1024, {placement}), call);
  };
  CHECK(slowdown(Collective::all_reduce, "training.placement=packed") == Approx(1).epsilon(0.01));
  CHECK(slowdown(Collective::all_to_all, "training.placement=packed") > 2);
  CHECK(slowdown(Collective::all_reduce, "training.placement=random") > 2);
}

TEST_CASE("one NIC at a quarter of its speed slows the whole ring fourfold", "[collective]") {
  const Call ring{Collective::all_reduce, 8 * large, Algorithm::ring};
  const Scenario faulty = h100s(64, {R"(cluster.faults=[{"kind": "nic", "node": 3, "speed": 0.25}])"});
  CHECK(time_of(faulty, ring) / time_of(h100s(64), ring) == Approx(4).epsilon(0.08));
}

TEST_CASE("a link that is degraded, lossy or down slows, reroutes or partitions", "[collective]") {
  const auto with = [](const std::string& faults) {
    return time_of(h100s(64, {"cluster.fabric.switch_ports=4", "cluster.fabric.nics_per_node=1",
                              "cluster.faults=[" + faults + "]"}),
                   {Collective::all_to_all, large});
  };
  const std::string first = R"({"kind": "cable", "uplink": 0)", second = R"({"kind": "cable", "uplink": 1)";
  CHECK(with(first + R"(, "speed": 0.2})") > 1.2 * with(""));
  CHECK(with(first + R"(, "loss": 0.001})") > 1.05 * with(""));
  CHECK(with(first + "}") > with(first + R"(, "speed": 0.2})"));
  CHECK_THROWS_AS(with(first + "}," + second + "}"), Partitioned);
}

TEST_CASE("two jobs that fill the same uplinks get half each; on other leaves they do not meet", "[collective]") {
  Scenario scenario = ideal(16);
  scenario.cluster.fabric.switch_ports = 5;
  scenario.cluster.fabric.oversubscription = {4};  // four nodes and one uplink on each leaf
  const Topology topology(scenario.cluster);
  const Context context;
  const auto time_beside = [&](const std::vector<int>& other) {
    Router router(topology);
    const Route ours = exact_route(Pattern::ring, std::vector{0, 4}, 0, topology, router),
                theirs = exact_route(Pattern::ring, other, 1, topology, router);
    const Transfer transfer{.volume = 50 * units::gigabyte};
    Traffic traffic(topology.link_count(), context);
    traffic.launch(ours, transfer, 0);
    traffic.launch(theirs, transfer, 1);
    traffic.next();
    return traffic.now().since_start() / units::second;
  };
  CHECK(time_beside({1, 5}) == Approx(2));
  CHECK(time_beside({8, 12}) == Approx(1));
}

TEST_CASE("on a mesh, a pair of GPUs has one link of the seven", "[collective]") {
  const auto bus_rate = [](int gpus) {
    const Scenario scenario = scenario_of(fmt::format(R"({{"cluster": {{"gpu": "mi300x", "gpus": {}}}}})", gpus));
    return large * bus_factor(Collective::all_reduce, gpus) / time_of(scenario, {Collective::all_reduce, large}) /
           units::gb_s;
  };
  CHECK(bus_rate(2) == Approx(47.7).epsilon(0.1));  // measured by stas00/ml-engineering
  CHECK(bus_rate(8) == Approx(313).epsilon(0.1));
}

TEST_CASE("folded and exact collectives agree", "[collective][exact]") {
  int bound_by_uplinks = 0;
  constexpr int trials = 60;
  for (int seed = 0; seed < trials; ++seed) {
    RandomStream random(seed, "cluster");
    const Call call = std::array<Call, 6>{{{Collective::all_reduce, large, Algorithm::ring},
                                           {Collective::all_reduce, large, Algorithm::tree},
                                           {Collective::all_to_all, units::gib},
                                           {Collective::all_gather, 64 * units::mib},
                                           {Collective::send_recv, large},
                                           {Collective::broadcast, large}}}[seed % 6];
    const int gpus = call.collective == Collective::all_to_all ? 32 + 12 * random.below(4) : 32 + 28 * random.below(9);
    const std::string json = fmt::format(R"({{"seed": {}, "cluster": {}, "training": {{"placement": "{}"}}}})", seed,
                                         random_small_cluster(random, gpus), seed % 5 < 3 ? "random" : "packed");
    CAPTURE(json, name_of(call.collective));
    const Scenario scenario = scenario_of(json);
    CHECK(time_of(scenario, call) / time_of(scenario, call, true) == Approx(1).epsilon(0.03));

    Context context;
    CollectiveRun run(scenario.cluster, scenario.training.placement, scenario.seed, context);
    const Bottlenecks bottlenecks = run.footprint(run.tune(call)->pattern).bottlenecks;
    if (bottlenecks.busiest.of(LinkKind::uplink) > 1.1 * bottlenecks.busiest.of(LinkKind::nic)) ++bound_by_uplinks;
  }
  CHECK(bound_by_uplinks > trials / 2);
}

}  // namespace
}  // namespace flopcast::core
