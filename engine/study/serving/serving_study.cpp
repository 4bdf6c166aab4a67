#include "engine/study/serving/serving_study.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cmath>

#include "engine/study/serving/serving_findings.hpp"
#include "engine/study/serving/serving_layouts.hpp"
#include "models/base/format.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {
namespace {

constexpr int other_layouts_shown = 3;
constexpr double most_charted_clients = 32768;
// Estimates of the variance's shares. The rest belongs to the kernels for the GPU's architecture and the format.
constexpr double engine_share = 0.3, gpu_part_share = 0.15;

bool has_load(const Serving& serving) { return serving.arrivals() != RequestArrivals::at_once; }
bool sizes_itself(const Serving& serving) { return !serving.replicas && serving.has_targets() && has_load(serving); }

// The layout that lacks least memory, of those that the machine has GPUs for.
Deployment nearest_to_fitting(const ServingJob& job) {
  const int replicas = job.serving.replicas.value_or(1);
  std::vector<ServingLayout> layouts = serving_layouts(job);
  const auto gpus_of = [&](const ServingLayout& layout) {
    return gpus_to_hold(job.machine, deployment_of(job.serving, layout, replicas));
  };
  const ServingLayout smallest = layouts.front();
  std::erase_if(layouts, [&](const ServingLayout& layout) { return gpus_of(layout) > job.machine.gpus; });
  if (layouts.empty()) {
    throw InputError(replicas > 1 ? "serving.replicas" : "serving.layout",
                     fmt::format("{} of {} would take {} GPUs, and the service has {}. Lower it, or set cluster.gpus "
                                 "to auto.",
                                 replicas == 1 ? "a replica" : with_commas(replicas) + " replicas", summary(smallest),
                                 with_commas(gpus_of(smallest)), with_commas(job.machine.gpus)));
  }
  const auto lacking = [&](const ServingLayout& layout) { return replica_memory(job, layout).shortfall; };
  return deployment_of(job.serving, std::ranges::min(layouts, {}, lacking), replicas);
}

Errors serving_errors(const ServingJob& job, const ServingRanges& ranges) {
  const Engine& engine = job.serving.engine;
  const Gpu& gpu = job.machine.gpu;
  const double measured =
      std::pow(sigma_of_range(job.model.is_moe() ? engine.moe_throughput_error : engine.throughput_error), 2);
  const double all = std::pow(sigma_of_range(ranges.throughput), 2);
  const std::string test = fmt::format("a benchmark of {} on the {}", engine.name, gpu.name);
  return {
      {Error::Kind::time, "engine " + engine.id, "a benchmark of " + engine.name, std::sqrt(engine_share * measured)},
      {Error::Kind::time, fmt::format("serving {} {}", gpu.architecture.id, name_of(job.serving.weights)), test,
       std::sqrt(std::max(0.0, all - (engine_share + gpu_part_share) * measured))},
      {Error::Kind::time, "gpu " + gpu.id, test, std::sqrt(gpu_part_share * measured)}};
}

// One replica stands for all, unless they share prefill replicas.
InteractivityCurve interactivity(const ServingJob& job, const TriedDeployment& tried, Context& context) {
  Deployment deployment = tried.deployment;
  if (!deployment.disaggregated()) deployment.replicas = 1;
  Serving serving = job.serving;
  serving.request_rate.reset();
  serving.requests.reset();
  const int most = static_cast<int>(std::min(tried.outcome.max_batch, most_charted_clients / deployment.replicas));
  InteractivityCurve curve;
  for (int doubled = 1; doubled < 2 * most; doubled *= 2) {
    const int clients = std::min(doubled, most);
    serving.concurrency = clients * deployment.replicas;
    const ServingOutcome there =
        try_deployment({job.machine, job.model, serving, job.seed}, deployment, context).outcome;
    if (there.tpot.mean > Seconds{})
      curve.push_back({clients, 1 / there.tpot.mean, there.output_token_rate / deployment.gpus()});
  }
  return curve;
}

// Queues make latency climb near saturation, so the rates close up there.
std::vector<Serving> other_loads(const ServingJob& job, const ServingResult& result) {
  std::vector<Serving> loads;
  if (const std::optional<Frequency> offered = job.serving.offered_rate()) {
    std::vector<Frequency> rates;
    for (const double share : {0.1, 0.3, 0.5, 0.65, 0.8, 0.9, 0.97}) rates.push_back(share * result.outcome.capacity);
    if (!result.outcome.overloaded) rates.push_back(*offered);
    if (result.highest_rate && job.serving.has_targets()) rates.push_back(*result.highest_rate);
    std::ranges::sort(rates);
    for (const Frequency rate : rates) loads.emplace_back(job.serving).request_rate = rate;
    return loads;
  }
  for (const InteractivityPoint& point : result.curve) {
    Serving& load = loads.emplace_back(job.serving);
    load.requests.reset();
    load.concurrency = point.clients * (result.deployment.disaggregated() ? result.deployment.replicas : 1);
  }
  return loads;
}

// Clients are those of the interactivity curve, whose simulations of one replica the context has kept.
std::vector<LatencyPoint> latency_under_load(const ServingJob& job, const ServingResult& result, Context& context) {
  Deployment deployment = result.deployment;
  if (!job.serving.offered_rate() && !deployment.disaggregated()) deployment.replicas = 1;
  const int copies = result.deployment.replicas / deployment.replicas;
  std::vector<LatencyPoint> curve;
  for (const Serving& load : other_loads(job, result)) {
    const ServingOutcome there = try_deployment({job.machine, job.model, load, job.seed}, deployment, context).outcome;
    if (there.overloaded || there.output_token_rate == Frequency{}) continue;
    curve.push_back({load.offered_rate(), copies * load.concurrency.value_or(0), copies * there.output_token_rate,
                     there.ttft.at_percentile, there.tpot.at_percentile});
  }
  return curve;
}

void add_capacity(const ServingJob& job, ServingResult& result, Context& context) {
  const double replicas = result.replicas_needed = result.deployment.replicas;
  const std::optional<Frequency> offered = job.serving.offered_rate();
  if (!offered) return;
  result.highest_rate = highest_rate(job, result, context);
  if (!result.highest_rate) return;
  result.replicas_needed *= std::min(1.0, *offered / *result.highest_rate);
  // One fewer was found not to do. They would pool their load less well.
  if (result.sized) result.replicas_needed = std::max(result.replicas_needed, (replicas - 1) * (1 + 1e-6));
}

void add_alternatives(const ServingJob& job, Depth depth, ServingResult& result, Context& context) {
  if (result.sized)
    result.runners_up = fewest_replicas_of_others(job, result.deployment.layout, other_layouts_shown, context);
  result.curve = interactivity(job, result, context);
  if (depth != Depth::charts) return;
  result.latency_curve = latency_under_load(job, result, context);
  for (const TriedDeployment& other : result.runners_up)
    result.their_curves.push_back(interactivity(job, other, context));
}

}  // namespace

Performance ServingResult::performance() const {
  const double full_gpus = deployment.gpus() * replicas_needed / deployment.replicas;
  return {.rate = serves() ? outcome.output_token_rate / full_gpus : Frequency{},
          .gpu_power = outcome.gpu_power,
          .memory_needed = outcome.fits ? memory.capacity - memory.unused : memory.capacity + memory.shortfall,
          .memory_capacity = memory.capacity,
          .errors = errors,
          .meets_targets = outcome.meets_targets};
}

ServingResult study_serving(const ServingInput& input, const Options& options, Context& context) {
  const ServingJob job = input.job();
  const std::optional<TriedDeployment> fewest =
      sizes_itself(job.serving) ? fewest_replicas(job, context) : std::nullopt;
  ServingResult result;
  TriedDeployment& chosen = result;
  result.sized = fewest && gpus_to_hold(job.machine, fewest->deployment) <= job.machine.gpus;
  if (result.sized) {
    chosen = *fewest;
  } else if (const std::vector<TriedDeployment> best = best_deployments(job, context); !best.empty()) {
    chosen = best.front();
    if (options.depth != Depth::figures)
      result.runners_up.assign(best.begin() + 1, best.begin() + std::min(count_of(best), 1 + other_layouts_shown));
  } else {
    result.deployment = nearest_to_fitting(job);
  }
  result.memory = replica_memory(job, result.deployment.layout);
  if (result.memory.fits() && !result.outcome.fits)
    result.memory = replica_memory(job, result.deployment.prefill_layout);
  result.gpus_held = gpus_to_hold(job.machine, result.deployment);
  result.ranges = serving_ranges(job, result.deployment);
  result.errors = serving_errors(job, result.ranges);
  if (result.serves()) add_capacity(job, result, context);
  if (result.serves() && options.depth != Depth::figures) add_alternatives(job, options.depth, result, context);
  result.findings = serving_findings(job, result, context);
  return result;
}

ServiceNeeds needs_of_service(const ServingInput& input, Context& context) {
  const ServingJob job = input.job();
  const Serving& serving = job.serving;
  const int node = job.machine.gpus_per_node;
  const auto in_nodes = [&](const Deployment& deployment) {
    return ServiceNeeds{ceil_div(std::min(gpus_to_hold(job.machine, deployment), most_gpus), node) * node,
                        deployment.disaggregated() || deployment.layout.gpus() > domain_of(job.machine)};
  };
  if (!serving.replicas && (sizes_itself(serving) || serving.offered_rate())) {
    if (const auto fewest = fewest_replicas(job, context)) return in_nodes(fewest->deployment);
  }
  if (serving.replicas) {
    ServingInput vast = input;
    vast.machine.gpus = most_gpus;
    if (const auto best = best_deployments(vast.job(), context); !best.empty())
      return in_nodes(best.front().deployment);
  }
  const std::vector<ServingLayout> layouts = serving_layouts(job);
  const auto deployed = [&](const ServingLayout& layout) {
    return deployment_of(serving, layout, serving.replicas.value_or(1));
  };
  const auto fitting =
      std::ranges::find_if(layouts, [&](const ServingLayout& layout) { return fits_in_memory(job, deployed(layout)); });
  return in_nodes(deployed(fitting != layouts.end() ? *fitting : layouts.front()));
}

}  // namespace flopcast::core
