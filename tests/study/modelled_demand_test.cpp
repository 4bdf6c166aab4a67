#include <algorithm>

#include "engine/present/report/report_answer.hpp"
#include "engine/study/fleet/fleet_detail.hpp"
#include "engine/study/report.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

constexpr auto chat_service = R"({"cluster": {"gpu": "h100-sxm", "gpus": 64}, "finance": {"years": 1}, "demand": {
  "failures": false,
  "services": [{"name": "chat", "model": "llama3-70b", "peak_requests_per_s": 20,
                "serving": {"layout": {"tp": 4, "pp": 1}, "max_ttft_ms": 2000, "max_tpot_ms": 50}}]}})";
constexpr auto tuning_jobs = R"({"cluster": {"gpu": "h100-sxm", "gpus": 64}, "finance": {"years": 1}, "demand": {
  "jobs": [{"arrivals_per_day": 2, "model": "llama3-70b", "tokens": "100M", "training": {"method": "lora", "seq_len": 2048}}]}})";

Value demand_data(const char* json, std::initializer_list<std::string> settings = {}) {
  Context context;
  const Resolved resolved = resolved_of(json, settings);
  return present(resolved, simulate(resolved, {Depth::figures}, context)).data;
}

double figure_in(const Value& data, std::string_view key) { return data.at_path(key)->number(); }

TEST_CASE("A service takes the fewest replicas that meet its targets when it is simulated alone", "[fleet]") {
  const Value data = demand_data(chat_service);
  const int replicas = static_cast<int>(figure_in(data, "fleet.services.0.replicas"));
  const auto meets_with = [](int count) {
    return demand_data(R"({"cluster": {"gpu": "h100-sxm", "gpus": 64}, "model": "llama3-70b", "serving": {
                             "layout": {"tp": 4, "pp": 1}, "requests_per_s": 20, "max_ttft_ms": 2000, "max_tpot_ms": 50}})",
                       {"serving.replicas=" + std::to_string(count)})
        .at_path("serving.meets_targets")
        ->flag();
  };
  CHECK(meets_with(replicas));
  CHECK(!meets_with(replicas - 1));
  CHECK(figure_in(data, "fleet.utilization") == Approx(4.0 * replicas / 64));
  // A training step has no say.
  const Value elsewhere = demand_data(chat_service, {"demand.measured_on=a100-sxm-80gb"});
  CHECK(figure_in(elsewhere, "fleet.utilization") == figure_in(data, "fleet.utilization"));
}

TEST_CASE("A service holds whole replicas through the day", "[fleet]") {
  const ServiceLoad load{.profile = {.daily_swing = 0.5}};
  const ServiceSize size{.peak_gpus = 10, .replica_gpus = 4};
  CHECK(size.gpus_for(load.load_at(14 * units::hour, {})) == 12);
  CHECK(size.gpus_for(load.load_at(8 * units::hour, {})) == 8);  // two thirds of the peak
  CHECK(size.gpus_for(load.load_at(2 * units::hour, {})) == 4);  // a third
}

TEST_CASE("A rented GPU is as much faster as the work takes fewer of its hours", "[fleet]") {
  const auto [json, hours] = GENERATE(
      table<const char*, std::string>({{chat_service, "fleet.service_gpu_hours"}, {tuning_jobs, "fleet.gpu_hours"}}));
  const double ratio = figure_in(demand_data(json), hours) / figure_in(demand_data(json, {"cluster.gpu=b200"}), hours);
  CHECK(ratio > 1);
  CHECK(figure_in(demand_data(json, {"finance.rented_gpu=b200"}), "cost.rented_gpu_speed") ==
        Approx(ratio).epsilon(0.01));
}

TEST_CASE("Targets that no number of replicas meets are an error", "[fleet]") {
  // Four H100s need 10 ms to read 141 GB.
  Context context;
  const Report report =
      simulate(resolved_of(chat_service, {"demand.services.0.serving.max_tpot_ms=5"}), {Depth::figures}, context);
  CHECK(std::ranges::count(report.fleet.findings, "service_misses_targets", &Finding::code) == 1);
  CHECK(!workable(report.findings()));
}

TEST_CASE("A fine-tuning job takes the GPUs that its method and the GPU's memory call for", "[fleet]") {
  const auto gpus = [](const std::string& setting) {
    return figure_in(demand_data(tuning_jobs, {setting}), "fleet.job_classes.0.gpus");
  };
  // Frozen weights are 131 GiB. Trained ones take 16 bytes each, which is 1,051 GiB.
  CHECK(gpus("cluster.gpu=h100-sxm") == 2);
  CHECK(gpus("cluster.gpu=b200") == 1);
  CHECK(gpus("demand.jobs.0.training.method=full") == 16);
}

TEST_CASE("A service gives its GPUs or a model and a rate, and a job class its own size", "[fleet]") {
  const auto refusal = [](const char* json, const std::string& setting) {
    return refusal_of([&] { demand_data(json, {setting}); });
  };
  CHECK(contains(refusal(chat_service, "demand.services.0.peak_gpus=8"), "peak_gpus: cannot stand beside"));
  CHECK(contains(refusal(chat_service, "demand.services.0.model=null"), "demand.services.0.model: missing"));
  CHECK(contains(refusal(chat_service, "demand.services.0.serving.concurrency=8"), "follows from peak_requests_per_s"));
  CHECK(contains(refusal(chat_service, "demand.services.0.serving.layout.tp=7"), "demand.services.0.serving.layout"));
  CHECK(contains(refusal(tuning_jobs, "demand.jobs.0.training.gpus=8"), "belongs to the job class"));
  CHECK(contains(refusal(tuning_jobs, "demand.jobs.0.training.layout.tp=7"), "demand.jobs.0.training.layout"));
}

}  // namespace
}  // namespace flopcast::core
