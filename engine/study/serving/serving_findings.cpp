#include "engine/study/serving/serving_findings.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "engine/sim/serving/serving_estimate.hpp"
#include "engine/study/remedies.hpp"
#include "engine/study/serving/serving_layouts.hpp"
#include "models/base/format.hpp"
#include "models/serving/engine_rules.hpp"
#include "models/serving/inference_kernels.hpp"

namespace flopcast::core {
namespace {

constexpr double saturating_load = 0.9;
constexpr double notable_preemptions = 0.01;  // for each request
// Below this, a GiB of error in the estimates of the engine's other memory moves the batch by over a tenth.
constexpr Bytes scarce_kv_cache = 10 * units::gib;

std::optional<Deployment> smallest_that_fits(const ServingJob& job, const Serving& serving) {
  const ServingJob changed{job.machine, job.model, serving, job.seed};
  for (const ServingLayout& layout : serving_layouts(changed)) {
    if (const Deployment one = deployment_of(serving, layout, 1); fits_in_memory(changed, one)) return one;
  }
  return std::nullopt;
}

// With the layouts left to the search.
ScenarioEdit freed_service(const Serving& serving, ScenarioEdit edit) {
  edit.settings.emplace_back("serving.layout", "null");
  if (serving.disaggregation && serving.disaggregation->prefill_layout != ServingLayoutRequest{})
    edit.settings.emplace_back("serving.disaggregation.prefill_layout", "null");
  return edit;
}

ScenarioEdit larger_cluster(const Machine& machine, int gpus) {
  const int node = machine.gpus_per_node, whole = gpus < node ? gpus : ceil_div(gpus, node) * node;
  return remedy_setting(fmt::format("Use {} GPUs", with_commas(whole)), "cluster.gpus", whole);
}

std::vector<ScenarioEdit> smaller_kv_cache(const Serving& serving) {
  return remedy_if(serving.kv_cache != KvFormat::fp8, remedy_setting("Use an FP8 KV cache", "serving.kv_cache", "fp8"));
}

WayOut what_would_hold_it(const ServingJob& job) {
  Serving freed = job.serving;
  freed.layout = {};
  if (freed.disaggregation) freed.disaggregation->prefill_layout = {};
  const int replicas = job.serving.replicas.value_or(1);
  const auto gpus_of = [&](Deployment deployment) {
    deployment.replicas = replicas;
    return gpus_to_hold(job.machine, deployment);
  };
  const std::optional<Deployment> as_it_is = smallest_that_fits(job, freed);
  if (as_it_is && gpus_of(*as_it_is) <= job.machine.gpus) {
    return {fmt::format("On these GPUs, {} fits; leave the layout out to get the best that does.",
                        summary(as_it_is->layout)),
            {freed_service(job.serving, {"Search for a layout that fits"})}};
  }
  std::vector<std::string> ways;
  std::vector<ScenarioEdit> remedies;
  if (as_it_is) {
    remedies.push_back(freed_service(job.serving, larger_cluster(job.machine, gpus_of(*as_it_is))));
    ways.push_back(
        fmt::format("on {} of these GPUs, with {}", with_commas(gpus_of(*as_it_is)), summary(as_it_is->layout)));
  }
  for (const WeightFormat format : {WeightFormat::fp8, WeightFormat::int4}) {
    freed.weights = format;
    const std::optional<Deployment> smaller = smallest_that_fits(job, freed);
    if (!smaller || gpus_of(*smaller) > job.machine.gpus) continue;
    ways.push_back(fmt::format("here with serving.weights in {} and {}", name_of(format), summary(smaller->layout)));
    remedies.push_back(freed_service(job.serving, remedy_setting(fmt::format("Use {} weights", name_of(format)),
                                                                 "serving.weights", name_of(format))));
    break;
  }
  if (ways.empty()) return {"No number of these GPUs holds it: shorten the requests, or use a GPU with more memory."};
  return {fmt::format("It would fit {}.", joined(ways, ", or ")), std::move(remedies)};
}

std::string missed_targets(const Serving& serving, const ServingOutcome& outcome) {
  std::vector<std::string> missed;
  const auto check = [&](const char* name, const ServingLatency& latency, std::optional<Seconds> target) {
    if (!target || latency.at_percentile <= *target) return;
    missed.push_back(fmt::format("{} is {} at p{:g}, against a target of {}", name, readable(latency.at_percentile),
                                 serving.percentile, readable(*target)));
  };
  check("TTFT", outcome.ttft, serving.max_ttft);
  check("TPOT", outcome.tpot, serving.max_tpot);
  return joined(missed, ", and ");
}

// For one request alone, over all the layouts.
std::string best_latencies(const ServingJob& job, Context& context) {
  Serving alone = job.serving;
  alone.request_rate.reset();
  alone.requests.reset();
  alone.concurrency = 1;
  const ServingJob idle{job.machine, job.model, alone, job.seed};
  std::vector<ServingEstimate> estimates;
  for (const ServingLayout& layout : serving_layouts(idle)) {
    const Deployment one = deployment_of(alone, layout, 1);
    if (fits_in_memory(idle, one)) estimates.push_back(estimate_serving(idle, one, context));
  }
  if (estimates.empty()) return "";
  return fmt::format(": even alone, a request of mean length has at best a TTFT of {} and a TPOT of {}",
                     readable(std::ranges::min(estimates, {}, &ServingEstimate::ttft).ttft),
                     readable(std::ranges::min(estimates, {}, &ServingEstimate::tpot).tpot));
}

WayOut what_would_serve_it(const ServingJob& job, Context& context) {
  const Serving& serving = job.serving;
  if (serving.arrivals() == RequestArrivals::at_once)
    return {"All the requests are queued at once: give requests_per_s or concurrency."};
  const std::optional<TriedDeployment> fewest = fewest_replicas(job, context);
  if (!fewest) {
    return {fmt::format("No number of these GPUs would do{}. Relax the targets, or try {}a faster GPU or speculation.",
                        best_latencies(job, context),
                        serving.layout == ServingLayoutRequest{} ? "smaller weights, " : "another layout, ")};
  }
  const int gpus = gpus_to_hold(job.machine, fewest->deployment);
  ScenarioEdit edit = gpus > job.machine.gpus ? larger_cluster(job.machine, gpus) : ScenarioEdit{"Use enough replicas"};
  if (serving.replicas) edit.settings.emplace_back("serving.replicas", "auto");
  return {fmt::format("It takes {}, on {} GPUs{}: set {} to auto.", summary(fewest->deployment), with_commas(gpus),
                      serving.has_targets() ? "" : ", just to keep up",
                      gpus <= job.machine.gpus ? "serving.replicas"
                      : serving.replicas       ? "cluster.gpus and serving.replicas"
                                               : "cluster.gpus"),
          remedy_if(!edit.settings.empty(), edit)};
}

void assess_load(const ServingJob& job, const ServingOutcome& outcome, Context& context, Findings& findings) {
  const Serving& serving = job.serving;
  if (outcome.overloaded) {
    const std::string rates =
        fmt::format("{} requests arrive a second, and it can finish {}",
                    rounded(*serving.offered_rate() * units::second), rounded(outcome.capacity * units::second));
    // A test of a given length ends, as benchmarks do.
    if (serving.requests && !serving.has_targets()) {
      findings.push_back({Severity::warning, "overloaded",
                          fmt::format("The service is overloaded: {}. TTFT grows with the test's length.", rates)});
    } else {
      WayOut way = what_would_serve_it(job, context);
      findings.push_back(
          {Severity::error, "overloaded",
           fmt::format("The service is overloaded: {}. Its queue grows without end. {}", rates, way.text),
           std::move(way.remedies)});
    }
  } else if (const std::string missed = missed_targets(serving, outcome); !missed.empty()) {
    WayOut way = what_would_serve_it(job, context);
    findings.push_back({serving.replicas ? Severity::warning : Severity::error, "misses_targets",
                        fmt::format("{}. {}", missed, way.text), std::move(way.remedies)});
  }
  if (const auto offered = serving.offered_rate();
      offered && !outcome.overloaded && !serving.has_targets() && *offered > saturating_load * outcome.capacity) {
    findings.push_back({Severity::warning, "near_saturation",
                        fmt::format("The service only just keeps up, at {} of its capacity, so requests queue. Give "
                                    "serving.max_ttft_ms and max_tpot_ms to size it with room to spare.",
                                    percent(*offered / outcome.capacity, 0))});
  }
  if (outcome.transfer_bound) {
    std::vector<ScenarioEdit> remedies = smaller_kv_cache(serving);
    remedies.push_back(remedy_setting("Prefill and decode together", "serving.disaggregation", "null"));
    findings.push_back({Severity::warning, "kv_transfer_bound",
                        "The prefill replicas wait for the fabric, which carries their KV caches more slowly than they "
                        "make them. Use faster NICs or an FP8 KV cache, or leave disaggregation out.",
                        std::move(remedies)});
  }
  if (outcome.rejected > 0) {
    findings.push_back({outcome.rejected == outcome.requests ? Severity::error : Severity::warning, "requests_rejected",
                        fmt::format("{} of {} requests are too long for a replica's KV cache, and are refused. Widen "
                                    "the layout, or set serving.kv_cache to fp8.",
                                    with_commas(outcome.rejected), with_commas(outcome.requests)),
                        smaller_kv_cache(serving)});
  }
  if (outcome.preemptions_per_request > notable_preemptions) {
    findings.push_back({Severity::note, "kv_cache_full",
                        fmt::format("The KV cache fills, so requests are preempted and recomputed: {} times in 100. "
                                    "Lower engine.max_sequences, widen the layout or shrink the cache's format.",
                                    rounded(100 * outcome.preemptions_per_request)),
                        smaller_kv_cache(serving)});
  }
}

void assess_model(const ServingJob& job, const ServingResult& result, Findings& findings) {
  const Serving& serving = job.serving;
  const Machine& machine = job.machine;
  if (!result.ranges.unmeasured.empty()) {
    findings.push_back(
        {Severity::warning, "unmeasured_serving",
         fmt::format("No measured test backs {}, so throughput may be {} off. Benchmark it before buying.",
                     joined(result.ranges.unmeasured, ", or "), percent(result.ranges.throughput, 0))});
  }
  if (const ReplicaMemory& memory = result.memory;
      result.outcome.batch_bound == BatchBound::kv_cache && memory.kv_cache < scarce_kv_cache) {
    findings.push_back(
        {Severity::warning, "kv_cache_scarce",
         fmt::format("The KV cache bounds the batch, and gets only {} GiB of a GPU. One GiB more would hold {} more "
                     "requests, so throughput may lie outside its range. Check the engine's log for its real size.",
                     rounded(memory.kv_cache / units::gib), percent(units::gib / memory.kv_cache, 0))});
  }
  const bool for_arithmetic = serving.weights == WeightFormat::fp8 || serving.weights == WeightFormat::fp4;
  if (for_arithmetic && !InferenceKernels(machine.gpu, machine.power_cap, serving.engine).quantizes(serving.weights)) {
    findings.push_back({Severity::note, "weight_only_format",
                        fmt::format("The {} cannot multiply {}, so the format saves memory and no arithmetic.",
                                    machine.gpu.name, name_of(serving.weights))});
  }
  if (const auto refusal = engine_refusal(job, result.deployment.layout)) {
    findings.push_back(
        {Severity::warning, "engine_refuses",
         fmt::format("{} would refuse this service, so it gets no flags: {}.", serving.engine.name, *refusal)});
  }
  if (!machine.faults.empty()) {
    findings.push_back({Severity::note, "faults_left_out", "The service is simulated without cluster.faults."});
  }
  if (!serving.trace) return;
  for (const std::string& note : serving.trace->notes) findings.push_back({Severity::note, "request_trace", note});
}

}  // namespace

std::string summary(const Deployment& deployment) {
  const auto replicas = [](int count, const char* kind, const ServingLayout& layout) {
    return fmt::format("{} {}replica{} of {}", with_commas(count), kind, count == 1 ? "" : "s", summary(layout));
  };
  if (!deployment.disaggregated()) return replicas(deployment.replicas, "", deployment.layout);
  return replicas(deployment.prefill_replicas, "prefill ", deployment.prefill_layout) + " and " +
         replicas(deployment.replicas, "decode ", deployment.layout);
}

Findings serving_findings(const ServingJob& job, const ServingResult& result, Context& context) {
  if (!result.outcome.fits) {
    const ReplicaMemory& memory = result.memory;
    const std::string lack =
        memory.fits()
            ? "The prefill replicas leave too few GPUs"
            : fmt::format("With {}, a GPU needs {} GiB for the weights and one request, and has {}",
                          summary(result.deployment.layout), rounded((memory.capacity + memory.shortfall) / units::gib),
                          rounded(memory.capacity / units::gib));
    WayOut way = what_would_hold_it(job);
    return {{Severity::error, "out_of_memory", fmt::format("{}. {}", lack, way.text), std::move(way.remedies)}};
  }
  Findings findings;
  assess_load(job, result.outcome, context, findings);
  assess_model(job, result, findings);
  return findings;
}

}  // namespace flopcast::core
