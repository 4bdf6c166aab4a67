#include <algorithm>
#include <numeric>

#include "engine/present/report/report_answer.hpp"
#include "engine/study/fleet/fleet_detail.hpp"
#include "engine/study/report.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

using namespace units;
using Settings = std::initializer_list<std::string>;

constexpr auto bare = R"({"cluster": {"gpu": "h100-sxm", "gpus": 8}})";
constexpr auto mix = R"({"cluster": {"gpu": "h100-sxm", "gpus": 64}, "finance": {"years": 1}, "demand": {
  "jobs": [{"team": "big", "arrivals_per_day": 4, "gpus": 16, "duration_hours": 9, "daily_swing": 0.5},
           {"team": "small", "arrivals_per_day": 40, "gpus": [1, 2], "duration_hours": 4, "priority": 1}],
  "services": [{"name": "chat", "peak_gpus": 8}],
  "maintenance": [{"start_days": 10, "duration_hours": 24}]}})";

Report report_of(const char* json, Settings settings = {}, Depth depth = Depth::figures) {
  Context context;
  return simulate(resolved_of(json, settings), {depth}, context);
}

bool has_finding(const Report& report, std::string_view code) {
  return std::ranges::count(report.fleet.findings, code, &Finding::code) > 0;
}

struct Replay {
  ScratchFolder folder;
  std::string trace = "demand.trace=" + folder.write("jobs.csv",
                                                     "submit_time,duration,gpu_num\n"
                                                     "1000,100,6\n1010,50,8\n1020,70,2\n1030,3600,64\n");
};

TEST_CASE("A replay's result matches paper, from the first submission to the last end", "[fleet]") {
  const Replay replay;
  const Resolved resolved = resolved_of(bare, {replay.trace, "demand.scheduler=fifo"});
  Context context;
  const Report report = simulate(resolved, {}, context);
  const Value data = present(resolved, report).data;
  CHECK(data.at_path("fleet.jobs")->number() == 4);
  CHECK(data.at_path("fleet.jobs_too_large")->number() == 1);
  CHECK(data.at_path("fleet.gpu_hours")->number() == Approx(1140.0 / 3600 + 64));
  CHECK(data.at_path("fleet.utilization")->number() == Approx(1140.0 / (8 * 220)));
  CHECK(data.at_path("fleet.wait_s.mean")->number() == Approx((0 + 90 + 130) / 3.0));
  CHECK(data.at_path("fleet.wait_s.p50")->number() == 90);
  CHECK(data.at_path("fleet.wait_s.p95")->number() == Approx(90 + 0.9 * 40));
  CHECK(has_finding(report, "job_too_large"));
  CHECK(workable(report.fleet.findings));
}

TEST_CASE("A replay adds failures only on request", "[fleet]") {
  const Replay replay;
  CHECK(!report_of(bare, {replay.trace}).fleet.detail->failures);
  CHECK(report_of(bare, {replay.trace, "demand.failures=true"}).fleet.detail->failures);
  CHECK(report_of(bare, {replay.trace, "reliability.failures_per_1000_node_days=3.8"}).fleet.detail->failures);
  CHECK(report_of(mix).fleet.detail->failures);
}

TEST_CASE("A context notices that the trace has changed", "[fleet]") {
  const Replay replay;
  Context context;
  CHECK(simulate(resolved_of(bare, {replay.trace}), {Depth::figures}, context).fleet.detail->jobs.submitted == 4);
  replay.folder.write("jobs.csv", "submit_time,duration,gpu_num\n0,10,1\n");
  CHECK(simulate(resolved_of(bare, {replay.trace}), {Depth::figures}, context).fleet.detail->jobs.submitted == 1);
}

TEST_CASE("Beside a trace the training run is one more job, and goes first", "[fleet]") {
  const Replay replay;
  const Report report = report_of(bare, {replay.trace, "model=llama3-1b", "training.tokens=1B"});
  CHECK(report.fleet.detail->jobs.submitted == 5);
  CHECK(report.fleet.detail->asked / hour == Approx(8 * report.run->p50 / hour + 1140.0 / 3600 + 64));
  CHECK(report.fleet.detail->span / second == Approx(report.run->p50 / second + 150).margin(0.01));
}

TEST_CASE("A plain utilization stands, with a warning if the run alone needs more", "[fleet]") {
  CHECK(report_of(bare).fleet.utilization == 0.8);
  CHECK(!has_finding(report_of(bare, {"model=llama3-1b", "training.tokens=1B"}), "run_exceeds_utilization"));
  const Report report = report_of(bare, {"model=llama3-1b", "training.tokens=20T", "demand=0.1"});
  CHECK(report.fleet.utilization == 0.1);
  CHECK(has_finding(report, "run_exceeds_utilization"));
}

TEST_CASE("A mix's utilization follows Little's law, and its hours add up", "[fleet]") {
  const Report report = report_of(mix, {}, Depth::report);
  const FleetDetail& fleet = *report.fleet.detail;
  const HoursChain& chain = fleet.chain;
  const double mean_gpus = 4 * 16 * 9 / 24.0 + 40 * 1.5 * 4 / 24 + 8;
  CHECK(report.fleet.utilization == Approx(mean_gpus / 64).epsilon(0.06));
  CHECK(report.fleet.inference_share == Approx(8 / mean_gpus).epsilon(0.06));
  CHECK(chain.maintenance / hour == Approx(64 * 24));
  CHECK(chain.failed > Seconds{});
  CHECK(chain.productive < chain.allocated);
  CHECK(fleet.useful->at_peak < chain.productive);

  const std::vector<double>& curve = report.fleet.demand_curve;
  CHECK(std::ranges::is_sorted(curve, std::greater{}));
  CHECK(std::accumulate(curve.begin(), curve.end(), 0.0) / count_of(curve) == Approx(64 * report.fleet.utilization));
  REQUIRE(fleet.teams.size() == 3);
  CHECK(fleet.teams[0].name == "big");
  CHECK((fleet.teams[0].used + fleet.teams[1].used + fleet.teams[2].used) / chain.allocated == Approx(1));
  CHECK(std::accumulate(report.sizing.team_costs.begin(), report.sizing.team_costs.end(), Usd{}) /
            report.cost.present_cost_of_owning ==
        Approx(1));
  CHECK(report.fleet.utilization == report_of(mix).fleet.utilization);
}

TEST_CASE("Each other size shows what a scenario of that size would", "[fleet]") {
  const Report report = report_of(mix, {"demand.cluster_sizes=[32, 160]"}, Depth::report);
  const std::vector<SizePoint>& sizes = report.sizing.sizes;
  REQUIRE(sizes.size() == 3);
  const Report larger = report_of(mix, {"cluster.gpus=160"});
  CHECK(sizes[2].utilization == larger.fleet.utilization);
  CHECK(*sizes[2].present_cost / larger.cost.present_cost_of_owning == Approx(1));
  CHECK(sizes[0].waits.mean > sizes[1].waits.mean);
  CHECK(sizes[1].waits.mean > sizes[2].waits.mean);
  CHECK(sizes[0].left_waiting > 0);  // the work needs 42 GPUs
  CHECK(report.sizing.knee_gpus == (sizes[1].waits.p95 <= hour ? 64 : 160));
}

TEST_CASE("An overloaded cluster says so, unless it may burst", "[fleet]") {
  CHECK(has_finding(report_of(mix, {"cluster.gpus=24", "demand.scheduler=fifo", "demand.jobs.1.priority=0"}),
                    "cluster_overloaded"));
  const Report bursting = report_of(mix, {"cluster.gpus=24", "demand.burst_after_hours=1"});
  CHECK(!has_finding(bursting, "cluster_overloaded"));
  CHECK(bursting.fleet.burst_share > (42.0 - 24) / 24 * 0.9);
}

TEST_CASE("Durations scale with simulated speed, so every design does the same work", "[fleet]") {
  const Replay replay;
  const auto hours = [&](const std::string& gpu, const std::string& measured_on) {
    return report_of(bare, {replay.trace, "cluster.gpu=" + gpu, "demand.measured_on=" + measured_on})
               .fleet.detail->asked /
           hour;
  };
  const double as_measured = 1140.0 / 3600 + 64;
  CHECK(hours("h100-sxm", "h100-sxm") == Approx(as_measured));
  CHECK(hours("h100-sxm", "a100-sxm-80gb") < as_measured / 1.3);
  CHECK(hours("h100-sxm", "a100-sxm-80gb") * hours("a100-sxm-80gb", "h100-sxm") == Approx(as_measured * as_measured));
}

TEST_CASE("A class with a model lasts as long as that run alone", "[fleet]") {
  const Report alone = report_of(bare, {"model=llama3-1b", "training.tokens=5B"});
  const Report fleet = report_of(bare, {"finance.years=1", R"(demand.jobs=[{"arrivals_per_day": 0.2,
      "arrivals": "regular", "gpus": 8, "model": "llama3-1b", "tokens": "5B"}])"});
  CHECK(fleet.fleet.detail->jobs.submitted == 73);
  CHECK(fleet.fleet.detail->asked / (73 * 8 * alone.run->p50) == Approx(1).epsilon(0.01));
}

TEST_CASE("A team that no job names is pointed out", "[fleet]") {
  const Report report = report_of(mix, {R"(demand.teams=[{"name": "smal", "quota_gpus": 8}])"});
  CHECK(contains(report.fleet.findings.at(0).message, "\"small\""));
}

TEST_CASE("A trace whose last job outlasts the rest says that its utilization is understated", "[fleet]") {
  const ScratchFolder folder;
  std::string rows = "submit_time,duration,gpus\n";
  for (int hours = 0; hours < 30 * 24; ++hours) rows += std::to_string(3600 * hours) + ",3600,6\n";
  CHECK_FALSE(has_finding(report_of(bare, {"demand.trace=" + folder.write("even.csv", rows)}), "trace_drains"));
  const std::string trace = "demand.trace=" + folder.write("tail.csv", rows + "2588400,30 days,1\n");
  CHECK(has_finding(report_of(bare, {trace}), "trace_drains"));
  CHECK_FALSE(has_finding(report_of(bare, {trace, "demand.trace_repeat=37"}), "trace_drains"));
}

TEST_CASE("A size that the site cannot power is no knee", "[fleet]") {
  // Nodes are rated at over 10 kW, so 100 kW carries the 64 GPUs and not 128.
  const Report report = report_of(mix,
                                  {"cluster.facility.site_kw=100", "demand.cluster_sizes=[128]",
                                   "demand.target_wait_hours=0.01", "demand.maintenance=null"},
                                  Depth::report);
  const FleetDetail& fleet = *report.fleet.detail;
  CHECK(report.sizing.sizes.front().site_carries_it);
  CHECK_FALSE(report.sizing.sizes.back().site_carries_it);
  CHECK(report.sizing.knee_gpus != 128);
}

}  // namespace
}  // namespace flopcast::core
