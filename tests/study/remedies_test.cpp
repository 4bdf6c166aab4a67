#include <algorithm>

#include "engine/io/scenario/scenario_file.hpp"
#include "engine/study/report.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

constexpr std::string_view idle_cluster = R"({"cluster": {"gpu": "h100-sxm", "gpus": 64}})";
constexpr std::string_view small_job = R"({"cluster": {"gpu": "h100-sxm", "gpus": 16}, "model": "llama3-8b",
  "training": {"tokens": "100B", "global_batch": 64,
               "layout": {"tp": 2, "pp": 1, "cp": 1, "vpp": 1, "micro_batch": 1, "zero": 1, "recompute": "none"}}})";
constexpr std::string_view remedied_service = R"({"cluster": {"gpu": "h100-sxm", "gpus": 8}, "model": "llama3-8b",
  "serving": {"input_tokens": 2000, "output_tokens": 20, "requests_per_s": 2, "requests": 200,
              "layout": {"tp": 1, "pp": 1}}})";
constexpr std::string_view queue_of_jobs = R"({"cluster": {"gpu": "h100-sxm", "gpus": 16}, "finance": {"years": 0.25},
  "demand": {"jobs": [{"gpus": 8, "duration_hours": 12, "arrivals_per_day": 8}]}})";
constexpr std::string_view euro_quote = R"({"cluster": {"gpu": "h200-sxm", "gpus": 256}, "finance": {"currency": "EUR",
  "exchange_rates": {"EUR": 1.17}, "quote": ")" FLOPCAST_SOURCE_DIR R"(/scenarios/data/quote-in-euros.csv"}})";

struct Ailment {
  const char* code;
  std::size_t remedies;
  std::string_view scenario;
  std::vector<std::string> settings;
  Depth depth = Depth::figures;
};

Document ailing(const Ailment& ailment) {
  Document document = parse_document(ailment.scenario, "test.json");
  for (const std::string& setting : ailment.settings)
    apply_setting(document, setting.substr(0, setting.find('=')), setting.substr(setting.find('=') + 1));
  return document;
}

Report report_on(const Document& document, Depth depth = Depth::figures) {
  Context context;
  return simulate(sized_to_service(resolve(document, test_library()), context), {depth}, context);
}

std::optional<Finding> finding_coded(const Report& report, std::string_view code) {
  Findings all = report.findings();
  for (const PoolResult& pool : report.pools) all.insert(all.end(), pool.caveats.begin(), pool.caveats.end());
  const auto found = std::ranges::find(all, code, &Finding::code);
  return found == all.end() ? std::nullopt : std::optional(*found);
}

}  // namespace

TEST_CASE("Each remedy makes its finding go", "[remedies]") {
  const ScratchFolder folder;
  std::string jobs = "submit_time,duration,gpus\n";
  for (int day = 0; day < 30; ++day) jobs += std::to_string(86400 * day) + ",86400,48\n";
  const std::string trace = "demand.trace=" + folder.write("tail.csv", jobs + "2588400,30 days,1\n");
  const std::string quote =
      "finance.quote=" + folder.write("quote.csv", "item,quantity,unit price\nHGX H100 server,8,250000\n");
  const std::string flaky = "reliability.failures_per_1000_node_days=200", roce = "cluster.fabric.transport=roce";
  const std::vector<Ailment> ailments{
      {"out_of_memory", 2, small_job, {"training.layout.micro_batch=8"}},
      {"out_of_memory", 1, small_job, {"model=llama3-70b", "cluster.gpus=8"}},
      {"tp_comm_high", 1, small_job, {"training.layout.tp=8", "cluster.gpus_per_node=4", "cluster.scale_up_domain=4"}},
      {"bubble_high", 1, small_job, {"training.layout.pp=8", "training.global_batch=16"}},
      {"part_filled_domains",
       2,
       small_job,
       {"cluster.gpu=gb200", "cluster.gpus=144", "training.layout.tp=16", "training.global_batch=72"}},
      {"faults_slow_the_step",
       1,
       small_job,
       {R"(cluster.faults=[{"kind": "gpu", "node": 0, "speed": 0.5}])"},
       Depth::report},
      {"neighbors_slow_the_step",
       1,
       small_job,
       {"cluster.gpus=128", "training.gpus=48", "training.global_batch=48", "training.seq_len=512",
        "training.layout.zero=3", "cluster.fabric.oversubscription=3", "cluster.fabric.rail_optimized=false",
        "training.placement=random", "training.neighbors=all_to_all"},
       Depth::report},
      {"partitioned", 1, small_job, {R"(cluster.faults=[{"kind": "switch"}])"}},
      {"plane_lost", 1, idle_cluster, {"cluster.fabric.planes=2", R"(cluster.faults=[{"kind": "plane", "plane": 0}])"}},
      {"oversubscription_unused", 1, idle_cluster, {"cluster.gpus=512", "cluster.fabric.oversubscription=[2, 7]"}},
      {"oversubscription_unused",
       1,
       idle_cluster,
       {R"(pools=[{"gpu": "b200", "gpus": 16, "fabric": {"oversubscription": 4}}])"}},
      {"nics_outrun_host", 1, idle_cluster, {"cluster.fabric.nic_gbps=800"}},
      {"queue_pairs_assumed", 1, idle_cluster, {"cluster.gpus=512", roce, "cluster.fabric.queue_pairs=4"}},
      {"storage_too_small", 1, small_job, {"cluster.storage.capacity_tb=0.2"}},
      {"cooling_too_weak", 1, idle_cluster, {"cluster.gpu=gb200", "cluster.gpus=72", "cluster.facility=air"}},
      {"cooling_too_weak", 1, idle_cluster, {"cluster.facility.rack_kw=8"}},
      {"cooling_too_weak", 2, idle_cluster, {"cluster.facility=air", "cluster.facility.rack_kw=60"}},
      {"rack_split", 1, idle_cluster, {"cluster.gpu=gb200", "cluster.gpus=72", "cluster.facility.rack_kw=60"}},
      {"site_racks", 1, idle_cluster, {"cluster.facility.site_racks=1"}},
      {"site_power", 2, idle_cluster, {"cluster.facility.site_kw=80"}},
      {"site_power",
       1,
       idle_cluster,
       {"cluster.facility.site_kw=80", R"(pools=[{"gpu": "b200", "gpus": 16, "start_month": 12}])"}},
      {"storage_too_slow",
       1,
       small_job,
       {"cluster.storage.read_gb_s=1", "cluster.storage.write_gb_s=50", "cluster.storage.bytes_per_token=10000"}},
      {"storage_too_slow", 1, small_job, {"cluster.storage.latency_ms=9000"}},
      {"storage_too_slow", 2, small_job, {flaky, "cluster.storage.write_gb_s=0.3"}},
      {"checkpoint_interval", 1, small_job, {flaky, "reliability.checkpoint_interval_s=1 day"}},
      {"no_progress",
       1,
       small_job,
       {"cluster.gpus=512", "training.global_batch=512", "training.tokens=10T",
        "reliability.failures_per_1000_node_days=1000", "reliability.spare_nodes=0"}},
      {"too_few_spares", 1, small_job, {flaky, "cluster.gpus=64", "training.tokens=1T", "reliability.spare_nodes=0"}},
      {"spares_not_priced", 1, small_job, {flaky, "cluster.gpus=64", "training.tokens=1T"}},
      {"run_exceeds_utilization", 1, small_job, {"training.tokens=5T", "demand=0.1"}},
      {"out_of_memory", 1, remedied_service, {"model=llama3-70b"}},
      {"out_of_memory", 2, remedied_service, {"model=llama3-70b", "cluster.gpus=1"}},
      {"overloaded",
       1,
       remedied_service,
       {"serving.replicas=1", "serving.requests_per_s=40", "serving.max_tpot_ms=500"}},
      {"kv_transfer_bound",
       2,
       remedied_service,
       {"cluster.gpus=16", "cluster.fabric.nic_gbps=25", "serving.requests_per_s=null",
        "serving.disaggregation.prefill_replicas=8"}},
      {"misses_targets",
       1,
       remedied_service,
       {"cluster.gpus=1", "serving.requests_per_s=10", "serving.max_ttft_ms=150"}},
      {"requests_rejected",
       1,
       remedied_service,
       {"cluster.gpu=rtx-4090", "cluster.gpus=1", "serving.requests_per_s=0.1",
        "serving.trace=" +
            folder.write("requests.csv", "timestamp,input_tokens,output_tokens\n0,100,10\n10,100,10\n20,60000,10\n"),
        "serving.requests=null", "serving.input_tokens=null", "serving.output_tokens=null"}},
      {"kv_cache_full",
       1,
       remedied_service,
       {"cluster.gpu=rtx-4090", "cluster.gpus=1", "serving.requests_per_s=null", "serving.concurrency=32",
        "serving.input_tokens=200", "serving.output_tokens=2000"}},
      {"cluster_exceeds_service", 1, remedied_service, {"cluster.gpus=64", "serving.replicas=8"}},
      {"trains_then_serves",
       1,
       small_job,
       {R"(serving={"requests_per_s": 1, "requests": 50, "replicas": 8, "layout": {"tp": 1, "pp": 1}})"}},
      {"cluster_overloaded", 1, queue_of_jobs, {}},
      {"long_waits", 1, queue_of_jobs, {"demand.jobs.0.arrivals_per_day=3"}},
      {"job_too_large", 1, queue_of_jobs, {"demand.jobs.0.gpus=32"}},
      {"services_short", 1, queue_of_jobs, {R"(demand={"services": [{"peak_gpus": 30}]})"}},
      {"run_does_not_fit_beside_services", 1, small_job, {R"(demand.services=[{"peak_gpus": 8}])"}},
      {"trace_drains", 1, idle_cluster, {trace}},
      {"contracted_power_short", 1, idle_cluster, {"finance.contracted_kw=10"}},
      {"unranked_option_cheaper", 1, idle_cluster, {"finance.spot_usd_per_gpu_hour=0.5"}},
      {"lead_time_flips_verdict",
       1,
       idle_cluster,
       {"cluster.gpu=h200-sxm", "cluster.gpus=512", "finance.reserved_usd_per_gpu_hour=2.4"},
       Depth::report},
      {"quote_vat", 1, euro_quote, {}},
      {"quote_currency", 2, euro_quote, {quote}},
      {"quote_missing", 1, idle_cluster, {quote}}};

  for (const Ailment& ailment : ailments) {
    DYNAMIC_SECTION(ailment.code << ", row " << &ailment - ailments.data()) {
      const std::optional<Finding> finding = finding_coded(report_on(ailing(ailment), ailment.depth), ailment.code);
      REQUIRE(finding);
      const Finding found = finding.value_or(Finding{});
      CAPTURE(found.message);
      CHECK(found.remedies.size() == ailment.remedies);
      for (const ScenarioEdit& remedy : found.remedies) {
        Document document = ailing(ailment);
        for (const auto& [key, text] : remedy.settings) apply_setting(document, key, text);
        CAPTURE(remedy.label);
        CHECK(finding_coded(report_on(document, ailment.depth), ailment.code).value_or(Finding{}).message.empty());
      }
    }
  }
}

TEST_CASE("The warnings that plans and comparisons repeat have no remedies", "[remedies]") {
  const Report report = report_on(ailing({"", 0, idle_cluster, {"finance.contracted_kw=10"}}));
  REQUIRE(finding_coded(report, "contracted_power_short").value_or(Finding{}).remedies.size() == 1);
  REQUIRE_FALSE(report.warnings().empty());
  for (const Finding& warning : report.warnings()) CHECK(warning.remedies.empty());
}

}  // namespace flopcast::core
