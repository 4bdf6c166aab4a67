#include <fmt/format.h>

#include <set>

#include "engine/sim/step/step.hpp"
#include "models/fabric/topology.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fabrics.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

// Tiny switches make a large cluster deeper than any that is built, and its exact simulation takes minutes.
constexpr int most_tiers = 4;

struct Trial {
  Layout layout;
  std::string json;
};

std::string cluster_with_uplinks(RandomStream& random, int gpus) {
  for (;;) {
    std::string cluster = random_small_cluster(random, gpus);
    int tiers = 0;
    refusal_of([&] {  // a dragonfly may be too large for its switches
      const Machine healthy = scenario_of(R"({"cluster": )" + cluster + "}", {"cluster.faults=[]"}).cluster;
      tiers = count_of(Topology(healthy).switches().levels()) + 1;
    });
    if (tiers > 1 && tiers <= most_tiers) return cluster;
  }
}

// From 16 to 1,024 GPUs, with every kind of parallelism on the upper links.
Trial trial_of(int seed) {
  // Each with the data parallelism that makes 16 or 32 GPUs.
  const std::vector<Layout> layouts = {
      {.tp = 2, .pp = 4, .vpp = 2, .sequence_parallel = true, .dp = 2},
      {.zero = 3, .dp = 16},
      {.tp = 8, .pp = 2, .zero = 0, .dp = 1},
      {.tp = 2, .pp = 2, .cp = 4, .sequence_parallel = true, .dp = 1},
      {.pp = 2, .ep = 8, .dp = 8},
      {.tp = 2, .pp = 2, .cp = 2, .ep = 4, .etp = 2, .sequence_parallel = true, .recompute = Recompute::full, .dp = 2},
      {.tp = 4, .pp = 4, .cp = 2, .sequence_parallel = true, .dp = 1},
      {.tp = 2, .pp = 4, .ep = 8, .sequence_parallel = true, .dp = 4}};
  RandomStream random(seed, "cluster");
  Layout layout = layouts[seed % layouts.size()];
  // An exact ring has as many rounds as ranks, so the data-parallel ones are kept to 128.
  const int gpus =
      std::clamp(16 << seed % 7, layout.gpus(), 32 * layout.pp * layout.tp * layout.pp * (layout.pp == 1 ? 4 : 1));
  layout.dp *= gpus / layout.gpus();
  return {
      layout,
      fmt::format(R"({{"seed": {}, "cluster": {}, "model": {{"layers": 8, "hidden": 4096, "heads": 32, "kv_heads": 8,
            "vocab": 8192, "ffn_hidden": 8192{}}}, "training": {{"draws": 1, "global_batch": {}, "placement": "{}",
            "rank_order": "{}"}}}})",
                  seed, cluster_with_uplinks(random, gpus),
                  layout.ep > 1 ? R"(, "experts": 8, "experts_per_token": 2)" : "", layout.dp * std::max(2, layout.pp),
                  seed % 3 == 0 ? "packed" : "random", random.below(2) == 0 ? "tp-cp-dp-pp" : "tp-cp-pp-dp")};
}

StepResult trial_step(const Scenario& scenario, const Layout& layout, bool exact = false) {
  Context context;
  return simulate_step({scenario.cluster, *scenario.model, scenario.training, layout}, scenario.seed, {exact}, context);
}

}  // namespace

TEST_CASE("folded steps agree with exact ones, from 16 to 1,024 GPUs", "[step][exact]") {
  constexpr int trials = 56;  // each layout at each size
  int close = 0, slowed_by_uplinks = 0;
  std::set<int> sizes;
  for (int seed = 0; seed < trials; ++seed) {
    const Trial trial = trial_of(seed);
    const Layout& layout = trial.layout;
    CAPTURE(trial.json, summary(layout));
    const Scenario scenario = scenario_of(trial.json);
    const StepResult folded = trial_step(scenario, layout);
    const double error = std::abs(folded.time / trial_step(scenario, layout, true).time - 1);
    CHECK(error <= 0.05);
    close += error <= 0.03 ? 1 : 0;
    CHECK(2 * folded.ranks_simulated <= layout.gpus());
    sizes.insert(layout.gpus());

    const Scenario one_switch = scenario_of(
        trial.json, {"cluster.fabric.switch_ports=1024", "cluster.fabric.pod_gpus=auto", "cluster.faults=[]"});
    if (folded.time > 1.1 * trial_step(one_switch, layout).time) ++slowed_by_uplinks;
  }
  CHECK(10 * close >= 9 * trials);
  CHECK(2 * slowed_by_uplinks > trials);
  CHECK(sizes == std::set{16, 32, 64, 128, 256, 512, 1024});
}

TEST_CASE("slow GPUs in different replicas do not add up", "[step]") {
  // Node 10 s + r holds stage s of replica r.
  const auto time_with = [](const std::string& faults) {
    const Scenario scenario = scenario_of(R"({"cluster": {"gpu": "h100-sxm", "gpus": 320}, "model": "llama3-70b",
      "training": {"global_batch": 40, "seq_len": 4096}})",
                                          {"cluster.faults=[" + faults + "]"});
    return trial_step(scenario, {.tp = 8, .pp = 4, .sequence_parallel = true, .dp = 10}).time;
  };
  const auto slow = [](int node) { return fmt::format(R"({{"kind": "gpu", "node": {}, "speed": 0.5}})", node); };
  const Seconds worse_alone = std::max(time_with(slow(10)), time_with(slow(21)));
  CHECK(time_with(slow(10) + "," + slow(21)) / worse_alone == Approx(1).epsilon(0.01));
  CHECK(time_with(slow(10) + "," + slow(20)) > 1.05 * worse_alone);
}

}  // namespace flopcast::core
