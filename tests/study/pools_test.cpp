#include <numeric>
#include "engine/present/report/report_answer.hpp"
#include "engine/study/report.hpp"
#include "tests/support/answers.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

using PoolEdits = std::initializer_list<std::string>;

constexpr double hours_of_a_year = 8760;
constexpr auto small_jobs = R"({"cluster": {"name": "a", "gpu": "h100-sxm", "gpus": 64}, "finance": {"years": 2},
  "demand": {"failures": false, "jobs": [{"arrivals_per_day": 120, "gpus": [1, 2, 4, 8], "duration_hours": 6}]}})";
// One GPU for an hour, each hour.
constexpr auto one_gpu_of_work = R"({"cluster": {"name": "old", "gpu": "a100-sxm-80gb", "gpus": 8, "age_months": 30},
  "pools": [{"name": "new", "gpu": "h100-sxm", "gpus": 8, "start_month": 12}], "demand": {"failures": false,
  "jobs": [{"arrivals_per_day": 24, "arrivals": "regular", "duration_hours": 1, "distribution": "fixed"}]}})";

Answer pools_answer(const char* json, PoolEdits edits = {}) {
  Context context;
  const Resolved resolved = resolved_of(json, edits);
  return present(resolved, simulate(resolved, {Depth::figures}, context));
}

double hours_in(const Answer& answer, int pool, int year) {
  return number_in(answer, fmt::format("pools.{}.gpu_hours_by_year.{}", pool, year));
}

TEST_CASE("Two equal pools do the work of one of twice the size, for jobs that fit a node", "[pools]") {
  const std::string load = GENERATE("demand.jobs.0.arrivals_per_day=120", "demand.jobs.0.arrivals_per_day=200");
  const Answer one = pools_answer(small_jobs, {load, "cluster.gpus=128"});
  const Answer two = pools_answer(small_jobs, {load, R"(pools=[{"gpu": "h100-sxm", "gpus": 64}])"});
  for (const int year : {0, 1})
    CHECK(hours_in(two, 0, year) + hours_in(two, 1, year) == Approx(hours_in(one, 0, year)).epsilon(0.002));
  CHECK(number_in(two, "fleet.jobs_finished") == Approx(number_in(one, "fleet.jobs_finished")).epsilon(0.002));
  CHECK(number_in(two, "fleet.wait_s.mean") == Approx(number_in(one, "fleet.wait_s.mean")).epsilon(0.15));
  CHECK(number_in(two, "cost.options.on_demand.total_usd") ==
        Approx(number_in(one, "cost.options.on_demand.total_usd")).epsilon(0.002));
}

TEST_CASE("A pool's cash by year follows its staged payments", "[pools]") {
  Context context;
  const Resolved resolved =
      resolved_of(one_gpu_of_work, {R"(finance.payments=[{"month": 0, "share": 0.3}, {"month": 3, "share": 0.7}])"});
  const PoolCost bought = simulate(resolved, {Depth::figures}, context).cost.pools.at(1);
  // The order is at the end of the first year, and the rest is due in the second.
  CHECK((bought.cash_by_year[0] - bought.running_by_year[0]) / bought.capex == Approx(0.3));
  CHECK((bought.cash_by_year[1] - bought.running_by_year[1]) / bought.capex == Approx(0.7));
}

TEST_CASE("No job spans two pools, but one may wait for a pool that is on order", "[pools]") {
  const char* large =
      R"(demand.jobs=[{"arrivals_per_day": 0.1, "arrivals": "regular", "gpus": 128, "duration_hours": 1}])";
  const Answer apart = pools_answer(small_jobs, {large, R"(pools=[{"gpu": "h100-sxm", "gpus": 64}])"});
  CHECK(number_in(apart, "fleet.jobs_not_run") == 73);
  CHECK(contains(finding_in(apart, "job_too_large"), "the largest pool has 64"));
  const Answer later =
      pools_answer(small_jobs, {large, R"(pools=[{"gpu": "h100-sxm", "gpus": 128, "start_month": 12}])"});
  CHECK(number_in(later, "fleet.jobs_not_run") == 0);
  CHECK(number_in(later, "fleet.wait_s.max") == Approx(hours_of_a_year * 3600));
}

TEST_CASE("Work goes to the fastest pool that is there, unless it names another", "[pools]") {
  const Answer answer = pools_answer(one_gpu_of_work);
  // The H100 has 3.2 times the A100's peak, and 1.6 times its memory bandwidth.
  const double speed = number_in(answer, "pools.1.speed");
  CHECK(speed == Approx(2.4).margin(0.8));
  CHECK(hours_in(answer, 0, 0) == Approx(hours_of_a_year).margin(1));
  CHECK(hours_in(answer, 1, 0) == 0);
  CHECK(hours_in(answer, 0, 1) == Approx(0).margin(1));
  CHECK(hours_in(answer, 1, 1) == Approx(hours_of_a_year / speed).margin(1));
  CHECK(number_in(answer, "cost.allocated_gpu_hours") == Approx(3 * hours_of_a_year).margin(3));
  CHECK(number_in(answer, "pools.0.capex_usd") == 0);
  CHECK(number_in(answer, "pools.1.capex_usd") == number_in(answer, "cost.capex_usd"));

  const Answer pinned = pools_answer(one_gpu_of_work, {"demand.jobs.0.pools=old", "cluster.end_month=24"});
  CHECK(hours_in(pinned, 0, 1) == Approx(hours_of_a_year).margin(1));
  CHECK(number_in(pinned, "pools.1.utilization") == 0);
  CHECK(number_in(pinned, "fleet.jobs_not_run") == Approx(hours_of_a_year).margin(1));
}

TEST_CASE("A job whose pool is sold goes on in the one that replaces it", "[pools]") {
  const Answer answer = pools_answer(one_gpu_of_work, {"cluster.end_month=12", "demand.jobs.0.arrivals_per_day=0.0001",
                                                       "demand.jobs.0.duration_hours=17520"});
  CHECK(hours_in(answer, 0, 0) == Approx(hours_of_a_year));
  CHECK(hours_in(answer, 1, 1) ==
        Approx(hours_of_a_year / number_in(answer, "pools.1.speed")).margin(1));  // and a restart
  CHECK(number_in(answer, "fleet.jobs_finished") == 1);
}

TEST_CASE("A service stays in one pool, moves when it outgrows it, and may rent the rest", "[pools]") {
  const char* service = R"(demand={"failures": false, "services": [{"peak_gpus": 12}]})";
  const Answer answer = pools_answer(one_gpu_of_work, {service});
  CHECK(hours_in(answer, 0, 0) == Approx(8 * hours_of_a_year));
  CHECK(hours_in(answer, 0, 1) == 0);
  CHECK(hours_in(answer, 1, 1) == Approx(std::ceil(12 / number_in(answer, "pools.1.speed")) * hours_of_a_year));
  CHECK(contains(finding_in(answer, "services_short"), "go without"));
  const Answer rented = pools_answer(one_gpu_of_work, {service, "demand.services.0.may_burst=true"});
  CHECK(number_in(rented, "fleet.cloud_gpu_hours") == Approx(4 * hours_of_a_year));
  CHECK(finding_in(rented, "services_short").empty());
}

TEST_CASE("A model's jobs keep off a pool that lacks their format, and take the GPUs that each pool needs", "[pools]") {
  const auto with_jobs = [](const std::string& training) {
    return pools_answer(
        one_gpu_of_work,
        {"pools.0.start_month=0", "pools.0.gpu=h200-sxm", "finance.years=0.25",
         R"(demand.jobs=[{"arrivals_per_day": 50, "model": "llama3-70b", "tokens": "50M", "training": )" + training +
             "}]"});
  };
  const Answer fp8 = with_jobs(R"({"method": "lora", "seq_len": 2048, "precision": "fp8"})");
  CHECK(fp8.workable);
  CHECK(number_in(fp8, "pools.0.utilization") == 0);
  CHECK(number_in(fp8, "pools.1.utilization") > 0.5);
  // 141 GB of weights are more than two A100s can work with, and leave room on two H200s.
  const Answer bf16 = with_jobs(R"({"method": "lora", "seq_len": 2048})");
  CHECK(number_in(bf16, "fleet.job_classes.0.gpus") >= 2);
  CHECK(number_in(bf16, "fleet.job_classes.1.gpus") <= 2);
  CHECK(number_in(bf16, "pools.0.utilization") > 0.5);
}

TEST_CASE("The site's power and racks are checked month by month", "[pools][site]") {
  // A DGX A100 is rated at 6.5 kW and a DGX H100 at 10.2. The site carries either, with a little storage.
  const Answer both = pools_answer(one_gpu_of_work, {"cluster.facility.site_kw=14", "cluster.facility.site_racks=1"});
  CHECK(contains(finding_in(both, "site_power"), "From month 12"));
  CHECK(contains(finding_in(both, "site_racks"), "From month 12"));
  const Answer in_turn = pools_answer(
      one_gpu_of_work, {"cluster.facility.site_kw=14", "cluster.facility.site_racks=1", "cluster.end_month=12"});
  CHECK(in_turn.workable);
  CHECK(number_in(in_turn, "power.peak_kw") == Approx(10.2).margin(0.5));
}

TEST_CASE("A plain utilization holds for each pool while it is there", "[pools]") {
  const Answer answer = pools_answer(one_gpu_of_work, {"demand=0.5", "cluster.end_month=18"});
  CHECK(hours_in(answer, 0, 1) == Approx(0.5 * 8 * hours_of_a_year / 2));
  CHECK(number_in(answer, "fleet.gpu_hours") == Approx(0.5 * 8 * 3.5 * hours_of_a_year));
}

TEST_CASE("A trace is played over the horizon where pools come and go, and may grow", "[pools]") {
  const ScratchFolder folder;
  std::string rows = "submit,duration,gpus\n";
  for (int hour = 0; hour < 7 * 24; ++hour) rows += fmt::format("{},1800,1\n", hour * 3600);
  const std::string trace = "demand.trace=" + folder.write("week.csv", rows);
  CHECK(number_in(pools_answer(one_gpu_of_work, {"demand.jobs=null", trace}), "fleet.jobs") == 3 * hours_of_a_year);
  const Answer grown = pools_answer(one_gpu_of_work, {"demand.jobs=null", trace, "demand.trace_growth_per_year=1"});
  CHECK(number_in(grown, "fleet.jobs") == Approx(hours_of_a_year * 7 / std::log(2)).epsilon(0.01));
}

TEST_CASE("Pools that make no sense are refused by name", "[pools]") {
  const auto [edit, words] = GENERATE(table<std::string, std::string>({
      {"pools.0.end_month=12", "pools.0.end_month: 12 is not after start_month"},
      {"pools.0.start_month=36", "pools.0.start_month: 36 is not within the horizon"},
      {"pools.0.age_months=6", "pools.0.start_month: cannot stand beside age_months"},
      {"pools.0.market_value_usd=1", "pools.0.market_value_usd"},
      {"pools.0.gpus=null", "pools.0.gpus: missing"},
      {"pools.0.name=OLD", "names two pools"},
      {"demand.jobs.0.pools=nwe", "demand.jobs.0.pools: no pool is called"},
      {"demand.cluster_sizes=16", "demand.cluster_sizes"},
      {R"(pools.0={"gpu": "b200", "gpus": 8192, "fabric": {"topology": "leaf-spine"}})", "pools.0.fabric.topology"},
  }));
  CAPTURE(edit);
  CHECK(contains(refusal_of([edit = edit] { pools_answer(one_gpu_of_work, {edit}); }), words));
}

constexpr auto shared_wires = R"({"cluster": {"gpu": "h100-sxm", "gpus": 512, "fabric": {"rail_optimized": false}},
  "finance": {"years": 0.25}, "demand": {"failures": false,
  "jobs": [{"arrivals_per_day": 20, "gpus": [8, 24, 56, 128], "duration_hours": 8}]}})";

TEST_CASE("A thinner fabric, scattering and hashing each cost a busy cluster time", "[pools][fabric]") {
  const auto lost = [](PoolEdits edits) {
    return number_in(pools_answer(shared_wires, edits), "fleet.network_gpu_hours");
  };
  CHECK(lost({}) == 0);
  CHECK(lost({"demand.placement=random"}) == 0);
  const double thin = lost({"cluster.fabric.oversubscription=4"});
  CHECK(thin > lost({"cluster.fabric.oversubscription=2"}));
  CHECK(lost({"cluster.fabric.oversubscription=4", "demand.placement=random"}) > 2 * thin);
  CHECK(lost({"cluster.fabric.oversubscription=4",
              R"(demand.network={"all_reduce_share": 0, "all_to_all_share": 0})"}) == 0);
  CHECK(lost({"cluster.fabric.transport=roce", "cluster.fabric.queue_pairs=1"}) >
        lost({"cluster.fabric.transport=roce"}));
  // The hours lost are all that the jobs hold beyond their work.
  const Answer slow = pools_answer(shared_wires, {"cluster.fabric.oversubscription=4"}),
               fast = pools_answer(shared_wires);
  CHECK(number_in(slow, "fleet.chain_gpu_hours.productive") ==
        Approx(number_in(fast, "fleet.chain_gpu_hours.allocated")).epsilon(0.005));
  CHECK(number_in(slow, "fleet.network_slowdown") > 1);
}

TEST_CASE("NICs of a quarter the speed stretch the stated share of a job four times", "[pools][fabric]") {
  const char* one_job =
      R"(demand.jobs=[{"arrivals_per_day": 0.001, "arrivals": "regular", "gpus": 16, "duration_hours": 100, "distribution": "fixed"}])";
  const Answer answer =
      pools_answer(shared_wires, {one_job, "cluster.fabric.nic_gbps=100", "demand.measured_fabric=infiniband"});
  CHECK(hours_in(answer, 0, 0) == Approx(16 * (80 + 4 * 20)));
}

TEST_CASE("Reinforcement learning alternates or overlaps rollouts with training", "[pools][rl]") {
  const auto rl_answer = [](const std::string& mode) {
    return pools_answer(small_jobs,
                        {R"(demand.jobs=[{"arrivals_per_day": 0.1, "model": "llama3-8b", "gpus": 16, "tokens": "1B",
      "rl": {"rollouts": 500, "serving": {"input_tokens": 500, "output_tokens": 1500, "layout": {"tp": 1, "pp": 1}}}}])",
                         "demand.jobs.0.rl.mode=" + mode});
  };
  const Answer in_turn = rl_answer("alternating"), at_once = rl_answer("overlapping");
  const auto of = [](const Answer& answer, const std::string& key) {
    return number_in(answer, "fleet.job_classes.0.rl." + key);
  };
  CHECK(contains(finding_in(in_turn, "rl_uncalibrated"), "uncalibrated"));
  CHECK(of(in_turn, "iteration_s") ==
        Approx(of(in_turn, "rollouts_s") + of(in_turn, "training_s") + of(in_turn, "weight_sync_s")));
  CHECK(of(at_once, "iteration_s") ==
        Approx(std::max(of(at_once, "rollouts_s"), of(at_once, "training_s")) + of(at_once, "weight_sync_s")));
  // A thousand iterations of a million tokens, and a little for checkpoints and failures.
  CHECK(number_in(in_turn, "fleet.job_classes.0.duration_hours") ==
        Approx(1000 * of(in_turn, "iteration_s") / 3600).epsilon(0.03));
  // Each of 1,500 tokens reads 16 GB of weights at 3.35 TB/s, at best.
  CHECK(of(in_turn, "rollouts_s") > 1500 * 16 / 3350.0);
  CHECK(of(in_turn, "rollouts_s") < 3 * 1500 * 16 / 3350.0);
  // Ten FLOPs for each parameter and token, with the two scoring passes, at 35 to 65% of the peak.
  CHECK(10 * 8e9 * 1e6 / (16 * 989e12) / of(in_turn, "training_s") == Approx(0.5).margin(0.15));
  CHECK(of(at_once, "training_s") == Approx(2 * of(in_turn, "training_s")).epsilon(0.1));
}

}  // namespace

}  // namespace flopcast::core
