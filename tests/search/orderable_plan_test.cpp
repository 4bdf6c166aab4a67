#include <fmt/core.h>
#include <numeric>

#include "engine/io/scenario/scenario_file.hpp"
#include "engine/present/designs/plan_answer.hpp"
#include "engine/search/plan/plan.hpp"
#include "engine/study/run/run_detail.hpp"
#include "tests/support/answers.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

Resolved search_case(const std::string& name, const Settings& settings = {}) {
  return resolve(edited(load_document(FLOPCAST_SOURCE_DIR "/tests/search/cases/" + name + ".json"), settings),
                 test_library());
}

Plan planned(const Resolved& resolved) {
  static Context context;
  return plan(resolved, context);
}

Report simulated_with(const Design& design, const Settings& settings) {
  Context context;
  return simulate_design(edited(design.document, settings), test_library(), {Depth::figures}, context)->report;
}

double bought_of(const Report& report, BillCategory category) {
  double quantity = 0;
  for (const BillLine& line : report.bill()) quantity += line.category == category ? line.quantity : 0;
  return quantity;
}

TEST_CASE("on a slow fabric the search finds the layout that an expert would", "[layout]") {
  Context context;
  const Report searched = simulate(search_case("search-tcp"), {}, context);
  const Report given = simulate(
      search_case("search-tcp", {{"training.layout.tp", 8}, {"training.layout.pp", 8}, {"training.layout.vpp", 1}}), {},
      context);
  CHECK(searched.run->p50 <= 1.001 * given.run->p50);
  CHECK(searched.run->p50 <= 119.5 * units::day);
  CHECK_FALSE(searched.training->search_left);
}

TEST_CASE("NVL72 is planned in whole racks, with spares and storage to suit", "[plan]") {
  const Plan result = planned(search_case("70b-in-60-days", {{"plan.gpu_types", Value::list({"gb200"})}}));
  for (const Candidate& each : result.designs) {
    const Cluster& cluster = each.design->scenario.cluster;
    const Report& report = each.design->report;
    CHECK(cluster.gpus % 72 == 0);
    CHECK(*report.run->detail->spec.job.spares >= report.run->detail->paying_spares);
    CHECK(report.run->detail->paying_spares > 0);
    CHECK(cluster.storage.kind->id != "nfs");
    CHECK(std::ranges::count(report.warnings(), "part_filled_domains", &Finding::code) == 0);
  }
}

TEST_CASE("an expert group that part fills its racks is planned within the racks that are bought", "[plan]") {
  const Plan result = planned(
      search_case("deepseek-plan",
                  {{"cluster.gpu", "gb200"},
                   {"cluster.fabric",
                    Value::object({{"transport", "infiniband"}, {"oversubscription", 1}, {"rail_optimized", true}})},
                   {"training.layout", Value::object({{"tp", 1}, {"ep", 64}, {"cp", 1}})}}));
  const Design& winner = *result.designs.at(0).design;
  CHECK(winner.report.training->layout.gpus() <= winner.scenario.cluster.gpus / 72 * 64);
}

TEST_CASE("the spares that pay are bought and cabled", "[plan]") {
  const Plan result = planned(search_case("70b-in-45-days", {{"plan.gpu_types", Value::list({"h100-sxm"})}}));
  const Design& winner = *result.designs.at(0).design;
  const int spares = winner.scenario.reliability.spare_nodes.value(), nodes = winner.scenario.cluster.nodes();
  CHECK(spares > 0);
  CHECK(bought_of(winner.report, BillCategory::gpu) == 8 * (nodes + spares));
  CHECK(bought_of(winner.report, BillCategory::nic) == 8 * (nodes + spares));
  CHECK(winner.report.pools.front().fabric.cables_per_tier.front() == 8 * (nodes + spares));
}

TEST_CASE("a thin fabric wins only where the user keeps the job packed", "[plan]") {
  // Eight nodes share a leaf and a pipeline stage, so a packed job reduces its gradients without an uplink.
  const char* json = R"({"cluster": {"gpu": "h100-sxm", "gpus": 8, "storage": "lustre",
      "fabric": {"transport": "infiniband", "nic_gbps": 50, "switch_ports": 10}}, "model": "llama3-70b",
    "training": {"tokens": "100B", "global_batch": 128, "layout": {"tp": 8, "pp": 4, "cp": 1, "vpp": 1}},
    "plan": {"min_gpus": 256, "max_gpus": 256, "oversubscription_ratios": [1, 4]}})";
  const auto ratio_of = [](const Plan& result) {
    return result.designs.at(0).design->scenario.cluster.fabric.oversubscription_at(0);
  };
  Context context;
  const Resolved thin =
      resolved_of(json, {"cluster.gpus=256", "cluster.fabric.oversubscription=4", "reliability.spare_nodes=2"});
  const Design packed{thin, simulate(thin, {Depth::figures}, context)};
  const Seconds scattered = simulated_with(packed, {{"training.placement", "random"}}).run->p90;
  REQUIRE(scattered > 1.3 * packed.report.run->p90);

  const std::string deadline = fmt::format("plan.deadline_days={}", 0.95 * scattered / units::day);
  CHECK(ratio_of(planned(resolved_of(json, {deadline, "training.placement=packed"}))) == 4);
  const Plan open = planned(resolved_of(json, {deadline}));
  CHECK(ratio_of(open) == 1);
  const Candidate& winner = open.designs.front();
  CHECK(simulated_with(*winner.design, {{"training.placement", "random"}}).run->p90 == *winner.scattered_time);
  CHECK(*winner.scattered_time <= 0.95 * scattered);
}

constexpr auto small_job = R"({"cluster": {"gpu": "h100-sxm", "gpus": 8}, "model": "llama3-8b",
  "training": {"tokens": "3T", "global_batch": 960, "seq_len": 4096}, "plan": {"deadline_days": 20, "max_gpus": 512}})";

TEST_CASE("the deadline is met with the chance that is asked for", "[plan]") {
  std::vector<int> gpus;
  for (const double confidence : {0.5, 0.9, 0.99}) {
    const Plan result = planned(resolved_of(small_job, {fmt::format("plan.confidence={}", confidence)}));
    const Design& winner = *result.designs.at(0).design;
    CHECK(*winner.report.run->detail->deadline_chance >= confidence - 1.0 / error_draw_count);
    gpus.push_back(winner.scenario.cluster.gpus);
  }
  CHECK(std::ranges::is_sorted(gpus));
  CHECK(gpus.front() < gpus.back());
}

TEST_CASE("precision is chosen only where it is allowed", "[plan]") {
  const auto precision_with = [](std::initializer_list<std::string> settings) {
    return planned(resolved_of(small_job, settings)).designs.at(0).design->scenario.training.precision;
  };
  CHECK(precision_with({}) == Precision::bf16);
  CHECK(precision_with({R"(plan.precisions=["bf16", "fp8", "fp4"])"}) == Precision::fp8);
  CHECK(precision_with({R"(plan.precisions=["bf16", "fp8"])", "cluster.gpu=a100-sxm-80gb"}) == Precision::bf16);
}

TEST_CASE("each finalist has its chance of being best", "[plan]") {
  const Resolved resolved =
      resolved_of(small_job, {R"(plan.gpu_types=["h100-sxm", {"base": "h100-sxm", "price_usd": 200000}])"});
  const Plan result = planned(resolved);
  CHECK(std::accumulate(result.chances_best.begin(), result.chances_best.end(), 0.0) == Approx(1));
  // The winner is cheapest by far, so it is best just when it ends in time.
  CHECK(result.chances_best.front() ==
        Approx(*result.designs.front().design->report.run->detail->deadline_chance).margin(0.02));
  CHECK(number_in(present(resolved, result), "designs.0.chance_best") == result.chances_best.front());
}

TEST_CASE("the best design so far is announced, and the last is the winner", "[plan]") {
  Context context;
  std::vector<std::string> announced;
  context.on_best_so_far = [&](std::string_view best) { announced.emplace_back(best); };
  const Plan result = plan(resolved_of(small_job, {R"(plan.gpu_types=["a100-sxm-80gb", "h100-sxm"])"}), context);
  REQUIRE_FALSE(announced.empty());
  const Cluster& winner = result.designs.at(0).design->scenario.cluster;
  CHECK(announced.back().starts_with(fmt::format("{} {} ", winner.gpus, winner.gpu.name)));
}

}  // namespace
}  // namespace flopcast::core
