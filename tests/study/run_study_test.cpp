#include <algorithm>
#include <cmath>

#include "engine/study/cost/spot_goodput.hpp"
#include "engine/study/report.hpp"
#include "engine/study/run/run_detail.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

using namespace units;
using Edits = std::initializer_list<std::string>;

constexpr const char* bloom = R"({"cluster": {"gpu": "h100-sxm", "gpus": 384}, "model": "bloom-176b",
  "training": {"seq_len": 2048, "global_batch": 2048, "tokens": "1T"}})";

// The run and the site around a step of 10 s at 650 W, so that nothing here depends on the step's model.
struct Studied {
  explicit Studied(Edits edits = {}, const char* json = bloom) {
    const Resolved resolved = resolved_of(json, edits);
    scenario = resolved.scenario;
    Context context;
    report.pools = study_pools(scenario, context);
    report.pools.front().fabric = {};
    if (scenario.model) {
      const TrainingInput job = training_input(scenario);
      TrainingResult& training = report.training.emplace();
      training.layout.dp = scenario.training.gpus;
      training.step.time = std::max(10 * second, job.work.input_time);
      training.step.breakdown.of(Activity::input) = training.step.time - 10 * second;
      training.step.tokens_per_second = scenario.training.tokens_per_step() / training.step.time;
      training.step.gpu_power = 650 * watt;
      report.run = study_run(run_input(scenario, job, training), {}, context);
    }
    report.site = study_site(site_input(scenario, report.pools, report));
  }

  const PoolRacks& racks() const { return report.site.pools.front(); }
  const CheckpointTimes& checkpoint() const { return report.run->detail->spec.job.checkpoint; }
  // "severity: message", or empty.
  std::string finding(const std::string& code) const {
    const Findings findings = report.findings();
    const auto found = std::ranges::find(findings, code, &Finding::code);
    return found == findings.end() ? "" : std::string(name_of(found->severity)) + ": " + found->message;
  }

  Scenario scenario;
  Report report;
};

}  // namespace

TEST_CASE("BLOOM's checkpoint is the size and takes the time that were measured", "[storage]") {
  const Studied run({"cluster.storage.write_gb_s=57.5", "cluster.gpu=a100-sxm-80gb"});
  CHECK(run.report.run->detail->checkpoint_size / terabyte == Approx(2.3).margin(0.2));
  CHECK(run.checkpoint().save() / second == Approx(40).margin(3));
}

TEST_CASE("a save goes at the pace of the narrowest part of its path", "[storage]") {
  const double gigabytes = Studied().report.run->detail->checkpoint_size / gigabyte;
  const auto seconds = [](Edits edits) { return Studied(edits).checkpoint().save() / second; };
  CHECK(seconds({"cluster.storage={\"write_gb_s\": 500, \"node_write_gb_s\": 1}"}) ==
        Approx(gigabytes / 48).epsilon(1e-3));
  CHECK(seconds({"cluster.storage={\"write_gb_s\": 500, \"network\": \"shared\"}", "cluster.fabric.nic_gbps=2"}) ==
        Approx(gigabytes / (48 * 8 * 0.25)).epsilon(1e-3));
  // Without GPUDirect the data first crosses to the host, and a node moves 12 GB/s at most.
  CHECK(seconds({"cluster.storage={\"write_gb_s\": 5000, \"gpudirect\": false}"}) ==
        Approx(gigabytes / (384 * 20) + gigabytes / (48 * 12)).epsilon(1e-3));
}

TEST_CASE("asynchronous and local checkpoints stall briefly, and count once they are written out", "[storage]") {
  const Studied async({"cluster.storage.write_gb_s=10", "reliability.async_checkpoint=true"});
  const Studied local({"cluster.storage={\"kind\": \"local-nvme\", \"write_gb_s\": 10}"});
  const double gigabytes = async.report.run->detail->checkpoint_size / gigabyte;
  CHECK(async.checkpoint().stall / second == Approx(gigabytes / (384 * 20)));
  CHECK(local.checkpoint().stall / second == Approx(gigabytes / (48 * 12)));
  CHECK(async.checkpoint().lag / second == Approx(gigabytes / 10).epsilon(1e-3));
  CHECK(local.checkpoint().lag / second == Approx(gigabytes / 10).epsilon(1e-3));
  CHECK(async.report.run->goodput > Studied({"cluster.storage.write_gb_s=10"}).report.run->goodput);
}

TEST_CASE("a background write shares the storage with the loader", "[storage]") {
  // The loader reads 4,194,304 x 10,000 bytes in each 10 s, which is 21% of 20 GB/s.
  const Studied run(
      {"cluster.storage={\"write_gb_s\": 10, \"bytes_per_token\": 10000}", "reliability.async_checkpoint=true"});
  const double alone = run.report.run->detail->checkpoint_size / gigabyte / 10;
  CHECK(run.checkpoint().lag / second == Approx(alone / (1 - 4.194304 / 20)).epsilon(1e-3));
}

TEST_CASE("slow storage and slow hosts stall the step, and the finding says what is needed", "[storage]") {
  const Studied storage({"cluster.storage={\"read_gb_s\": 2, \"write_gb_s\": 50, \"bytes_per_token\": 10000}"});
  CHECK(training_input(storage.scenario).work.input_time / second == Approx(41.94304 / 2));
  CHECK(contains(storage.finding("storage_too_slow"), "needs 4.19 GB/s"));
  const Studied host({"cluster.storage.host_tokens_per_s=4096"});
  CHECK(training_input(host.scenario).work.input_time / second == Approx(1024.0 / 48));
  CHECK(contains(host.finding("host_too_slow"), "53%"));
}

TEST_CASE("the defaults raise no warning of storage, the run or the site, at any size", "[storage][site]") {
  const std::string gpu = GENERATE("h100-sxm", "b200", "gb200", "mi355x", "rtx-4090");
  const int gpus = GENERATE(1, 72, 16384);
  const Studied run({"cluster.gpu=" + gpu, "cluster.gpus=" + std::to_string(gpus), "model=llama3-8b"});
  CHECK(run.report.site.findings.empty());
  for (const Finding& finding : run.report.run->findings) CHECK(finding.severity == Severity::note);
}

TEST_CASE("findings on the run name the remedy", "[run]") {
  CHECK(contains(Studied({"cluster.storage.write_gb_s=1"}).finding("storage_too_slow"), "would save"));
  CHECK(contains(Studied({"cluster.storage.capacity_tb=10"}).finding("storage_too_small"), "capacity_tb to 16"));
  CHECK(contains(Studied({"reliability.checkpoint_interval_s=2 days"}).finding("checkpoint_interval"), "too seldom"));
  CHECK(contains(Studied({"reliability.checkpoint_interval_s=120"}).finding("checkpoint_interval"), "too often"));
  CHECK(contains(Studied({"reliability.spare_nodes=0"}).finding("too_few_spares"), "raise reliability.spare_nodes"));
  CHECK(contains(Studied({"seed=1"}).finding("spares_not_priced"), "Set reliability.spare_nodes"));
  CHECK(Studied({"training.gpus=256"}).finding("spares_not_priced").empty());
  CHECK(contains(Studied({"plan.deadline_days=20"}).finding("deadline"), "is 0%"));
  CHECK(Studied({"plan.deadline_days=40"}).report.run->detail->deadline_chance == 1);
}

TEST_CASE("a run that can make no progress says so", "[run]") {
  const Studied run({"reliability.preemptions_per_node_hour=100%"});
  CHECK_FALSE(run.report.run->finishes);
  CHECK(run.finding("no_progress").starts_with("error"));
}

TEST_CASE("the default preemption rate prices spot and leaves the run alone", "[run]") {
  const Studied owned({"reliability.failures_per_1000_node_days=0"});
  CHECK(owned.report.run->detail->outcomes->interruptions() == 0);
  const Studied spot({"reliability={\"failures_per_1000_node_days\": 0, \"preemptions_per_node_hour\": 0.01}"});
  const Cluster& cluster = owned.scenario.cluster;
  const SpotRun run{owned.report.run->detail->spec.job, 10 * second};
  CHECK(spot_goodput({cluster, cluster.storage, owned.scenario.reliability, run}) ==
        Approx(spot.report.run->goodput).epsilon(0.01));
  CHECK(spot.report.run->p50 > owned.report.run->p50);
  CHECK(spot.report.run->steady_p50 == owned.report.run->p50);
}

TEST_CASE("spares are bought, and idle nodes serve as spares", "[run][site]") {
  const Studied run({"reliability.spare_nodes=2", "training.gpus=256"});
  const auto price = [](const Bill& bill) { return total(bill, &BillLine::unit_price) / usd; };
  CHECK(run.report.run->detail->spec.job.spares == 2 + 16);
  CHECK(price(run.racks().bill) - price(Studied().racks().bill) ==
        Approx(price(run.report.pools.front().servers) * 2 / 48));
}

TEST_CASE("nodes are rated as their makers say, less any cap", "[site]") {
  CHECK(Studied().racks().node_peak_power / kilowatt == Approx(10.2));
  CHECK(Studied({"cluster.gpu=b200"}).racks().node_peak_power / kilowatt == Approx(14.3));
  CHECK((Studied().report.site.peak_power - Studied({"cluster.power_cap_w=660"}).report.site.peak_power) / watt ==
        Approx(384 * 40));
}

TEST_CASE("an 8 x H100 node in training draws 7.5 to 8.5 kW", "[site]") {
  Context context;
  const Resolved resolved = resolved_of(R"({"cluster": {"gpu": "h100-sxm", "gpus": 16}, "model": "llama3-8b"})");
  CHECK(simulate(resolved, {Depth::figures}, context).site.pools.front().node_power / kilowatt ==
        Approx(8).margin(0.5));
}

TEST_CASE("an hour idle at 95 W and an hour busy at 190.738 W use 285.738 Wh", "[site]") {
  const Studied machine({}, R"({"cluster": {"gpus": 1, "storage": {"kind": {"shelf_w": 0}}, "power_cap_w": 120,
    "gpu": {"base": "h100-sxm", "idle_w": 40, "server": {"gpus": 1, "host_idle_w": 55, "host_busy_w": 70.738}}}})");
  CHECK(machine.report.site.it_power_at(0.5) * (2 * hour) / (watt * hour) == Approx(285.738));
}

TEST_CASE("two pools share one site", "[site]") {
  const Scenario old = scenario_of(R"({"cluster": {"gpu": "h100-sxm", "gpus": 64, "storage": {"kind": {"shelf_w": 0,
    "shelf_peak_w": 0}}, "facility": {"cooling": "direct-liquid", "rack_kw": 45, "site_kw": 130}}})");
  const Scenario next = scenario_of(R"({"cluster": {"gpu": "b200", "gpus": 32}})");
  Context context;
  const auto without_fabric = [&](const Cluster& pool) {
    return PoolResult{.floor = study_pool({{pool, old.cluster.facility, 0, {1, 2}}}, context).floor};
  };
  const SiteResult site = study_site({old.cluster,
                                      {{old.cluster, without_fabric(old.cluster), 600 * watt},
                                       {next.cluster, without_fabric(next.cluster), 900 * watt}}});
  CHECK(site.busy.gpus / watt == Approx(64 * 600 + 32 * 900));
  CHECK(site.peak_power / kilowatt == Approx(8 * 10.2 + 4 * 14.3));
  CHECK(site.pools.at(0).compute_racks == 2);  // four nodes of 10.2 kW in each
  CHECK(site.pools.at(1).compute_racks == 2);  // three of 14.3 kW
  CHECK(site.over_feed);                       // though either pool alone is within it
}

TEST_CASE("racks are packed by power and by height", "[site]") {
  const auto per_rack = [](Edits edits) { return Studied(edits).racks().nodes_per_rack; };
  CHECK(per_rack({"cluster.facility.rack_kw=20.4"}) == 2);
  CHECK(per_rack({"cluster.facility.cooling=direct-liquid"}) == 42 / 8);
  CHECK(per_rack({"cluster.gpu=gb200"}) == 18);
  CHECK(Studied({"cluster.facility.rack_kw=21"}).racks().compute_racks == 24);
  CHECK(Studied({"cluster.gpus=8"}).report.site.racks == 1);
}

TEST_CASE("cooling and the feed must carry the cluster", "[site]") {
  CHECK(Studied({"cluster.gpu=gb200", "cluster.facility=air"}).finding("cooling_too_weak").starts_with("error"));
  CHECK(Studied({"cluster.facility.rack_kw=8"}).finding("cooling_too_weak").starts_with("error"));
  CHECK(Studied({"cluster.facility={\"cooling\": \"air\", \"rack_kw\": 60}"})
            .finding("cooling_too_weak")
            .starts_with("warning"));
  CHECK(Studied({"cluster.facility.rack_kw=60"}).scenario.cluster.facility.cooling->id == "rear-door");
  CHECK(contains(Studied({"cluster.gpu=gb200", "cluster.facility.rack_kw=60"}).finding("rack_split"), "18 nodes"));

  const double over = Studied().report.site.peak_power / kilowatt - 384 * 0.1005;
  const std::string finding = Studied({"cluster.facility.site_kw=" + std::to_string(over)}).finding("site_power");
  CHECK(finding.starts_with("error"));
  CHECK(contains(finding, "cap each GPU at 599 W"));
}

TEST_CASE("the run's energy, carbon and water follow from its power and time", "[site]") {
  const Studied run(
      {"reliability.failures_per_1000_node_days=0", "cluster.facility={\"pue\": 1.4, \"carbon_kg_per_kwh\": 0.5}"});
  const SiteResult& site = run.report.site;
  const double it_kwh = site.busy_it_power * (1e12 / (2048 * 2048) * 10 * second) / kwh;
  CHECK(site.footprint->energy / kwh == Approx(1.4 * it_kwh).epsilon(1e-4));
  CHECK(site.footprint->carbon_kg == Approx(0.7 * it_kwh).epsilon(1e-4));
  CHECK(site.footprint->water_liters == Approx(1.8 * it_kwh).epsilon(1e-4));
}

}  // namespace flopcast::core
