#include "engine/present/report/modelled_work_views.hpp"

#include <fmt/core.h>

#include "engine/study/serving/serving_findings.hpp"
#include "models/base/format.hpp"
#include "models/schema/field.hpp"

namespace flopcast::core {
namespace {

std::string with_pool(const std::string& name, int pool, const Pools& pools) {
  return pools.size() > 1 ? fmt::format("{}, on {}", name, pools[pool]->name) : name;
}

Paragraph service_sentence(const SizedService& service, const std::string& name) {
  if (!service.outcome.fits) return {fmt::format("{}: {} cannot be served on this GPU.", name, service.model)};
  return {fmt::format(
      "{}: {} at {} requests a second takes {} GPUs, give or take {}, as {}. They are the fewest that serve its peak "
      "in the serving simulation, where p{:g} TTFT is {} and TPOT {}. In quieter hours it gives up whole replicas.",
      name, service.model, rounded(service.peak_rate * units::second), with_commas(service.deployment.gpus()),
      percent(service.range, 0), summary(service.deployment), service.percentile,
      readable(service.outcome.ttft.at_percentile), readable(service.outcome.tpot.at_percentile))};
}

Table job_classes_table(const std::vector<SizedJobs>& classes, const Pools& pools) {
  Table table{"Jobs that train a model, as simulated",
              {{"Jobs", false}, {"Model", false}, {"Method", false}, {"GPUs"}, {"GiB a GPU"}, {"MFU"}, {"Mean time"}}};
  for (const SizedJobs& jobs : classes) {
    const RunAsJob& run = jobs.run;
    table.rows.push_back({with_pool(jobs.name, jobs.pool, pools), jobs.model,
                          fmt::format("{}", run.rl ? "RL" : name_of(jobs.method)), with_commas(run.gpus),
                          rounded(run.memory_needed / units::gib), percent(run.pace.mfu),
                          run.workable ? readable(run.duration) : "cannot run"});
  }
  return table;
}

Paragraph rl_sentence(const RlIteration& each, const std::string& name) {
  return {fmt::format(
      "{}: an iteration takes {}, with {} of rollouts, {} of scoring and training, and {} to pass on the "
      "weights. This is uncalibrated.",
      name, readable(each.time), readable(each.rollouts), readable(each.training), readable(each.weight_sync))};
}

Value rl_data(const RlIteration& each) {
  return Value::object({{"iteration_s", each.time / units::second},
                        {"rollouts_s", each.rollouts / units::second},
                        {"training_s", each.training / units::second},
                        {"weight_sync_s", each.weight_sync / units::second},
                        {"calibrated", false}});
}

Value peak_latency_data(const ServingLatency& latency) {
  return Value::object({{"mean", latency.mean / units::millisecond},
                        {"p50", latency.p50 / units::millisecond},
                        {"p99", latency.p99 / units::millisecond}});
}

}  // namespace

void add_modelled_work(const ModelledWork& work, const Pools& pools, Page& page) {
  for (const SizedService& service : work.services)
    page.blocks.emplace_back(service_sentence(service, with_pool(service.name, service.pool, pools)));
  if (!work.jobs.empty()) page.blocks.emplace_back(job_classes_table(work.jobs, pools));
  for (const SizedJobs& jobs : work.jobs) {
    if (jobs.run.rl) page.blocks.emplace_back(rl_sentence(*jobs.run.rl, with_pool(jobs.name, jobs.pool, pools)));
  }
}

Value services_data(const ModelledWork& work, const Pools& pools) {
  return Value::list_of(work.services, [&](const SizedService& service) {
    Value data = Value::object({{"name", service.name},
                                {"model", service.model},
                                {"pool", pools[service.pool]->name},
                                {"peak_requests_per_s", service.peak_rate * units::second},
                                {"fits", service.outcome.fits},
                                {"meets_targets", service.outcome.meets_targets}});
    if (!service.outcome.fits) return data;
    data.set("peak_gpus", service.deployment.gpus());
    data.set("gpus_range", service.range);
    data.set("replicas", service.deployment.replicas);
    data.set("layout", to_value(request_for(service.deployment.layout)));
    data.set("ttft_ms", peak_latency_data(service.outcome.ttft));
    data.set("tpot_ms", peak_latency_data(service.outcome.tpot));
    return data;
  });
}

Value job_classes_data(const ModelledWork& work, const Pools& pools) {
  return Value::list_of(work.jobs, [&](const SizedJobs& jobs) {
    return Value::object({{"name", jobs.name},
                          {"model", jobs.model},
                          {"pool", pools[jobs.pool]->name},
                          {"method", name_of(jobs.method)},
                          {"workable", jobs.run.workable},
                          {"gpus", jobs.run.gpus},
                          {"layout", summary(jobs.run.layout)},
                          {"memory_gib", jobs.run.memory_needed / units::gib},
                          {"mfu", jobs.run.pace.mfu},
                          {"duration_hours", jobs.run.duration / units::hour},
                          {"rl", jobs.run.rl ? rl_data(*jobs.run.rl) : Value()}});
  });
}

}  // namespace flopcast::core
