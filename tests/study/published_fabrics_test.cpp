#include "engine/study/stage_inputs.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

// The cases of docs/validation.md, "Published fabric cases".

using Changes = std::initializer_list<std::string>;

// The median over seeds, at 4 GiB.
Bandwidth bus_rate(const char* json, Collective collective, Changes changes) {
  Context context;
  const Scenario scenario = scenario_of(json, changes);
  const CollectiveResult result =
      study_collective(fabric_input(scenario), {.collective = collective, .sizes = {4 * units::gib}}, context);
  return result.over_seeds.empty() ? result.rows.front().bus_bandwidth
                                   : result.over_seeds[result.over_seeds.size() / 2];
}

}  // namespace

TEST_CASE("MLPerf's Llama 3.1 8B takes as long on RoCE as on InfiniBand", "[published]") {
  const auto step_on = [](const std::string& transport) {
    const Scenario scenario = scenario_of(R"({"cluster": {"gpu": "b200", "gpus": 64}, "model": "llama3-8b",
      "training": {"stack": {"base": "megatron-core", "year": 2025}, "precision": "fp8", "global_batch": 32, "layout": {"micro_batch": 1, "tp": 1, "pp": 1,
      "cp": 2, "zero": 1, "sequence_parallel": false, "recompute": "none"}}})",
                                          {"cluster.fabric=" + transport});
    Context context;
    return study_training(training_input(scenario), {Depth::figures}, context).step.time;
  };
  CHECK(step_on("roce") / step_on("infiniband") == Approx(0.1904 / 0.1914).margin(0.02));  // two sites differ by that
}

TEST_CASE("Meta's traffic engineering gains 5 to 10% over ECMP with several queue pairs", "[published]") {
  const char* racks =
      R"({"cluster": {"gpu": "h100-sxm", "gpus": 128, "fabric": {"transport": "roce", "switch_ports": 32, "rail_optimized": false}}})";
  // The paper does not say whether it used 4 or 16.
  const auto gain = [&](const std::string& queue_pairs) {
    return bus_rate(racks, Collective::all_reduce, {"cluster.fabric.routing=adaptive"}) /
               bus_rate(racks, Collective::all_reduce, {"cluster.fabric.queue_pairs=" + queue_pairs}) -
           1;
  };
  CHECK(gain("16") < 0.10);
  CHECK(gain("4") > 0.05);
}

TEST_CASE("HPN's rails speed up all_reduce by up to 59%, and all_gather not at all", "[published]") {
  const char* pod =
      R"({"cluster": {"gpu": {"base": "h100-sxm", "scale_up_gb_s": 200}, "gpus": 448, "fabric": {"transport": "roce",
    "nic_gbps": 200, "nics_per_node": 16, "switch_ports": 512, "queue_pairs": 1}}})";
  const auto gain = [&](Collective collective, const std::string& placement) {
    return bus_rate(pod, collective, {"training.placement=" + placement}) /
               bus_rate(pod, collective, {"training.placement=" + placement, "cluster.fabric.rail_optimized=false"}) -
           1;
  };
  // The paper does not give the placement.
  CHECK(gain(Collective::all_reduce, "packed") < 0.593);
  CHECK(gain(Collective::all_reduce, "random") > 0.1);
  CHECK(gain(Collective::all_gather, "packed") < 0.02);
}

}  // namespace flopcast::core
