#include "engine/search/compare/advice.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <atomic>
#include <cmath>

#include "engine/sim/core/parallel.hpp"
#include "engine/study/run/run_detail.hpp"
#include "models/base/format.hpp"
#include "models/schema/field.hpp"

namespace flopcast::core {
namespace {

// Of the run's time or cost. Less than this is within the spread of the simulated runs.
constexpr double least_gain = 0.002;

using Remedies = std::vector<Remedy>;

void add_fabric_remedies(const Scenario& scenario, Remedies& remedies) {
  const FabricSpec& fabric = scenario.cluster.fabric;
  if (!scenario.cluster.faults.empty()) remedies.push_back({"Repair the faults", {{"cluster.faults", Value::list()}}});
  if (scenario.cluster.nodes() == 1) return;
  if (std::ranges::any_of(fabric.oversubscription, [](double ratio) { return ratio > 1; })) {
    remedies.push_back({"A non-blocking fabric", {{"cluster.fabric.oversubscription", 1}}});
  }
  if (fabric.transport.rdma != RdmaOver::infiniband)
    remedies.push_back({"InfiniBand", {{"cluster.fabric.transport", "infiniband"}}});
  if (fabric.routing == Routing::ecmp)
    remedies.push_back({"Adaptive routing", {{"cluster.fabric.routing", "adaptive"}}});
  constexpr Bandwidth slowest_worth_buying = 100 * units::gbps, fastest_sold = 800 * units::gbps;
  const Bandwidth faster = std::clamp(2 * fabric.nic_speed, slowest_worth_buying, fastest_sold);
  if (faster > fabric.nic_speed && !scenario.cluster.outruns_host(faster)) {
    remedies.push_back(
        {fmt::format("{:g} Gb/s NICs", faster / units::gbps), {{"cluster.fabric.nic_gbps", faster / units::gbps}}});
  }
  if (scenario.training.placement == Placement::random) {
    remedies.push_back({"Packed placement", {{"training.placement", "packed"}}});
  }
}

void add_training_remedies(const Scenario& scenario, Remedies& remedies) {
  const Cluster& cluster = scenario.cluster;
  const Training& training = scenario.training;
  if (!to_value(training.layout).members().empty()) {
    // The default batch follows the layout, and must stay as it is.
    remedies.push_back(
        {"The best layout", {{"training.layout", "auto"}, {"training.global_batch", training.global_batch}}});
  }
  if (!is_quantized(training.precision) && cluster.gpu.peak_fp8 > FlopRate{}) {
    remedies.push_back({"FP8, if the model tolerates it", {{"training.precision", "fp8"}}});
  }
  if (training.precision != Precision::fp4 && cluster.gpu.peak_fp4 > FlopRate{})
    remedies.push_back({"FP4, if the model tolerates it", {{"training.precision", "fp4"}}});
  if (is_quantized(training.precision) && training.attention_precision != AttentionPrecision::fp8)
    remedies.push_back({"FP8 attention, if the model tolerates it", {{"training.attention_precision", "fp8"}}});
  if (training.attention == Attention::unfused)
    remedies.push_back({"Fused attention", {{"training.attention", "fused"}}});
  if (cluster.power_cap < cluster.gpu.tdp) {
    remedies.push_back({"No power cap", {{"cluster.power_cap_w", cluster.gpu.tdp / units::watt}}});
  }
}

void add_run_remedies(const Scenario& scenario, const RunDetail& run, Remedies& remedies) {
  const Storage& storage = scenario.cluster.storage;
  const Reliability& reliability = scenario.reliability;
  for (const int factor : {2, 8}) {
    Remedy& faster =
        remedies.emplace_back(Remedy{fmt::format("Storage {} times as fast", factor),
                                     {{"cluster.storage.read_gb_s", factor * storage.read / units::gb_s},
                                      {"cluster.storage.write_gb_s", factor * storage.write / units::gb_s}}});
    if (storage.price) faster.settings.push_back({"cluster.storage.price_usd", factor * *storage.price / units::usd});
  }
  if (!reliability.async_checkpoint)
    remedies.push_back({"Asynchronous checkpoints", {{"reliability.async_checkpoint", true}}});
  if (reliability.checkpoint_interval) {
    remedies.push_back(
        {"A checkpoint every " + readable(run.best_interval), {{"reliability.checkpoint_interval_s", "auto"}}});
  }
  if (const auto spares = run.spec.job.spares; spares && *spares < run.paying_spares) {
    const int more = run.paying_spares - *spares;
    remedies.push_back({more == 1 ? "One more spare node" : fmt::format("{} more spare nodes", more),
                        {{"reliability.spare_nodes", *reliability.spare_nodes + more}}});
  }
}

void add_format_remedies(const Scenario& scenario, Remedies& remedies) {
  const Serving& serving = *scenario.serving;
  const Gpu& gpu = scenario.cluster.gpu;
  const WeightFormat smallest = gpu.peak(Precision::fp4) > FlopRate{} ? WeightFormat::fp4 : WeightFormat::int4;
  for (const WeightFormat format : {WeightFormat::fp8, smallest}) {
    if (weight_size(format) > 0.9 * weight_size(serving.weights)) continue;
    remedies.push_back({fmt::format("Weights in {}, if the model tolerates it", name_of(format)),
                        {{"serving.weights", name_of(format)}}});
  }
  if (serving.kv_cache != KvFormat::fp8) remedies.push_back({"The KV cache in fp8", {{"serving.kv_cache", "fp8"}}});
}

void add_serving_remedies(const Scenario& scenario, Remedies& remedies) {
  const Serving& serving = *scenario.serving;
  const Cluster& cluster = scenario.cluster;
  if (serving.layout != ServingLayoutRequest{})
    remedies.push_back({"The best layout", {{"serving.layout", Value::object()}}});
  if (serving.replicas) remedies.push_back({"As many replicas as it takes", {{"serving.replicas", "auto"}}});
  if (!scenario.size_is_open && scenario.only_serves() && serving.offered_rate())
    remedies.push_back({"As many nodes as it takes", {{"cluster.gpus", "auto"}, {"serving.replicas", "auto"}}});
  add_format_remedies(scenario, remedies);
  if (!serving.speculation)
    remedies.push_back({"Speculative decoding, with three drafts", {{"serving.speculation", 3}}});
  if (!serving.disaggregation)
    remedies.push_back({"Prefill on GPUs of its own", {{"serving.disaggregation", Value::object()}}});
  const int tokens = serving.engine.batch_limits(cluster.gpu.memory).tokens;
  for (const int other : {tokens / 4, 2 * tokens}) {
    remedies.push_back(
        {fmt::format("{} tokens an iteration", with_commas(other)), {{"serving.engine.max_batch_tokens", other}}});
  }
  if (cluster.power_cap < cluster.gpu.tdp)
    remedies.push_back({"No power cap", {{"cluster.power_cap_w", cluster.gpu.tdp / units::watt}}});
}

bool works(const Design& design) {
  return design.problem().empty() &&
         (design.report.training ? design.cost_per_token().has_value() : design.meets_targets());
}

// Less is better. A given rate costs the same until a change frees a node, so capacity breaks the tie.
std::pair<double, Frequency> merit_of(const Design& design) {
  if (design.report.training) return {*design.cost_per_token() / units::usd, {}};
  const ServingResult& serving = *design.report.serving;
  const double nodes = ceil_div(serving.gpus_held, design.scenario.cluster.gpus_per_node);
  return {serving.highest_rate ? nodes : *design.report.cost.million_served_tokens / units::usd,
          -serving.performance().rate};
}

bool helps(const Design& changed, const Design& baseline) {
  if (!works(changed) || !works(baseline)) return works(changed);
  if (!baseline.report.training) {
    const double cost = *changed.report.cost.million_served_tokens / *baseline.report.cost.million_served_tokens;
    const double speed = changed.report.serving->performance().rate / baseline.report.serving->performance().rate;
    return cost < 1 - least_serving_gain || (cost < 1 + least_serving_gain && speed > 1 + least_serving_gain);
  }
  return changed.report.run->mean < (1 - least_gain) * baseline.report.run->mean ||
         *changed.cost_per_token() < (1 - least_gain) * *baseline.cost_per_token();
}

}  // namespace

Advice advise(const Resolved& resolved, Context& context) {
  const Scenario& scenario = resolved.scenario;
  if (!scenario.model) {
    throw resolved.document.located(
        InputError("model", "missing, so there is no run to improve. Give one, such as \"llama3-70b\"."));
  }
  const Options options{Depth::figures};
  Advice advice{simulate_design(resolved, options, context)};
  Remedies remedies;
  if (scenario.trains()) {
    add_training_remedies(scenario, remedies);
    add_fabric_remedies(scenario, remedies);
    add_run_remedies(scenario, *advice.baseline->report.run->detail, remedies);
  } else {
    add_serving_remedies(scenario, remedies);
  }

  std::atomic<int> done = 0;
  for_each_index(count_of(remedies), [&](int i) {
    try {
      remedies[i].design =
          simulate_design(edited(resolved.document, remedies[i].settings), *resolved.library, options, context);
    } catch (const InputError&) {
      remedies[i].design = nullptr;  // the rest of the scenario rules this change out
    }
    context.progress("Trying changes", 1.0 * ++done / count_of(remedies));
  });
  for (Remedy& remedy : remedies) {
    if (remedy.design)
      (helps(*remedy.design, *advice.baseline) ? advice.helpful : advice.futile).push_back(std::move(remedy));
  }
  std::ranges::stable_sort(advice.helpful, {}, [](const Remedy& remedy) { return merit_of(*remedy.design); });
  return advice;
}

}  // namespace flopcast::core
