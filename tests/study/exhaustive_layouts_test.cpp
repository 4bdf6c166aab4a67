#include <fmt/core.h>

#include "engine/sim/step/step.hpp"
#include "engine/study/training/layout_bounds.hpp"
#include "engine/study/training/layout_search.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/layouts.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

constexpr auto small_dense = R"("layers": 6, "hidden": 8192, "heads": 8, "vocab": 32000)";
constexpr auto small_moe =
    R"("layers": 6, "hidden": 8192, "heads": 8, "vocab": 32000, "ffn_hidden": 8192, "experts": 4, "experts_per_token": 2)";

struct SmallSpace {
  const char *model, *cluster, *training;
};

// Nodes of two and switches of eight ports give a few GPUs a fabric with uplinks.
const std::vector<SmallSpace> small_spaces = {
    {small_dense, R"("gpu": "a100-sxm-40gb", "gpus": 12)", R"("stack": "megatron-core")"},
    {small_dense, R"("gpu": "h100-sxm", "gpus": 16, "fabric": {"transport": "tcp", "nic_gbps": 25})",
     R"("stack": "fsdp")"},
    {small_moe, R"("gpu": "l40s", "gpus": 8, "gpus_per_node": 4)", R"("stack": "nanotron")"},
    {small_dense,
     R"("gpu": "h100-sxm", "gpus": 24, "fabric": {"transport": "tcp", "nic_gbps": 25, "nics_per_node": 1})",
     R"("stack": "megatron-core")"},
    {small_dense,
     R"("gpu": "h100-sxm", "gpus": 24, "gpus_per_node": 2,
        "fabric": {"nic_gbps": 100, "switch_ports": 10, "oversubscription": 4, "rail_optimized": false})",
     R"("stack": "megatron-core")"},
    {small_moe,
     R"("gpu": "h100-sxm", "gpus": 16, "gpus_per_node": 2,
        "fabric": {"transport": "roce", "switch_ports": 10, "oversubscription": 4, "rail_optimized": false})",
     R"("stack": "megatron-core", "placement": "random")"},
    {small_dense, R"("gpu": "mi350x", "gpus": 16, "fabric": {"nic_gbps": 50})",
     R"("stack": "megatron-core", "schedule": "zero_bubble", "rank_order": "tp-cp-pp-dp")"},
    {small_moe, R"("gpu": "gb200", "gpus": 24, "scale_up_domain": 12)",
     R"("stack": "megatron-core", "schedule": "dualpipe")"},
};

TEST_CASE("the pruned layout search finds what an exhaustive one finds, and no bound is above a step", "[layout]") {
  const SmallSpace& small = small_spaces[GENERATE(range<std::size_t>(0, small_spaces.size()))];
  const Scenario scenario = scenario_of(
      fmt::format(R"({{"cluster": {{{}}}, "model": {{{}}}, "training": {{{}, "seq_len": 1024, "global_batch": 24}}}})",
                  small.cluster, small.model, small.training));
  const LayoutSpace space(scenario.cluster, *scenario.model, scenario.training);
  Context context;
  const LayoutBounds bounds(space, context);
  std::vector<Seconds> times;
  std::map<std::string, std::pair<double, std::string>> highest;  // of each bound over the step, and where
  for (const Layout& layout : all_layouts(space)) {
    const TrainingJob job = space.job(layout);
    if (memory_needed(job) > scenario.cluster.gpu.memory) continue;
    times.push_back(estimate_step(job, 1, context).time);
    for (const auto& [name, bound] : {std::pair{"layer split", bounds.of_layer_split(layout)},
                                      {"pipeline", bounds.of_pipeline(layout)},
                                      {"bubble", bounds.of_bubble(layout)},
                                      {"split", bounds.of_split(job)},
                                      {"variant", bounds.of_variant(job, bounds.traffic_of(job))},
                                      {"even links", least_step_time(job, Fidelity::even, 1, context).time},
                                      {"routed", least_step_time(job, Fidelity::alone, 1, context).time}}) {
      if (bound / times.back() > highest[name].first) highest[name] = {bound / times.back(), summary(layout)};
    }
  }
  CAPTURE(small.cluster, small.training);
  CHECK(times.size() > 100);
  for (const auto& [name, worst] : highest) {
    CAPTURE(name, worst.second);
    CHECK(worst.first <= 1 + 1e-9);
  }
  CHECK(fastest_layouts(space, 1, 1, context).best.front().time == std::ranges::min(times));
}

double best_step(const std::string& json, const std::string& setting) {
  const Scenario scenario = scenario_of(json, {setting});
  Context context;
  return study_training({scenario.cluster, {*scenario.model, scenario.training}, scenario.seed}, {Depth::figures},
                        context)
      .step.time.base();
}

TEST_CASE("more GPUs, or a faster fabric, never make the best step over 1% slower", "[layout]") {
  const std::string job = GENERATE(R"("model": "llama3-8b", "training": {"global_batch": 96})",
                                   R"("model": "mixtral-8x7b", "training": {"global_batch": 64, "seq_len": 4096})");
  const std::string fabric = GENERATE(R"("transport": "infiniband")", R"("transport": "roce", "oversubscription": 4)",
                                      R"("transport": "tcp", "nic_gbps": 25, "nics_per_node": 1)");
  const std::string json =
      fmt::format(R"({{"cluster": {{"gpu": "h100-sxm", "gpus": 64, "fabric": {{{}}}}}, {}}})", fabric, job);
  const auto never_slower = [&](const char* key, std::initializer_list<int> values) {
    double best = std::numeric_limits<double>::infinity();
    for (const int value : values) {
      const double step = best_step(json, fmt::format("{}={}", key, value));
      CAPTURE(json, key, value);
      CHECK(step <= 1.01 * best);
      best = std::min(best, step);
    }
  };
  never_slower("cluster.gpus", {16, 24, 32, 40, 56, 64, 72, 104, 128, 200});
  never_slower("cluster.fabric.nic_gbps", {10, 25, 100, 200, 400});
}

}  // namespace
}  // namespace flopcast::core
