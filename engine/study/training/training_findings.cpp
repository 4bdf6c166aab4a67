#include "engine/study/training/training_findings.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <tuple>

#include "engine/study/remedies.hpp"
#include "engine/study/training/step_errors.hpp"
#include "models/base/format.hpp"
#include "models/collectives/process_groups.hpp"
#include "models/training/framework_rules.hpp"

namespace flopcast::core {
namespace {

// Estimates: no measurement can speak for what has not been measured.
constexpr double uncalibrated_error = 0.3, extrapolated_error_factor = 1.5;
constexpr double notable_share = 0.15;

std::optional<Layout> layout_that_fits(const Machine& machine, const Transformer& model, const Training& training) {
  const LayoutSpace space(machine, model, training);
  std::vector<Layout> splits;
  space.any_split([&](const Layout& split) {
    if (space.might_fit(split)) splits.push_back(split);
    return false;
  });
  // The plainest first: groups that stay in a domain, then the fewest GPUs in a replica.
  std::ranges::stable_sort(splits, {}, [&](const Layout& l) {
    return std::tuple(l.tp > machine.scale_up_domain, -l.gpus(), l.tp * l.cp * l.pp);
  });
  for (const Layout& split : splits) {
    for (const Layout& layout : space.variants(split)) {
      if (memory_needed(space.job(layout)) <= machine.gpu.memory) return layout;
    }
  }
  return std::nullopt;
}

ScenarioEdit searched_layout(std::string label) { return remedy_setting(std::move(label), "training.layout", "null"); }

WayOut what_would_fit(const LayoutSpace& space) {
  Training freed = space.training;
  ScenarioEdit search = searched_layout("Search for a layout that fits");
  if (splits_backward(freed.schedule)) {
    freed.schedule = PipelineSchedule::one_f_one_b;
    search.settings.emplace_back("training.schedule", name_of(freed.schedule));
  }
  freed.layout = {.micro_batch = 1, .vpp = 1, .recompute = Recompute::full};
  if (const auto layout = layout_that_fits(space.machine, space.model, freed)) {
    return {fmt::format("On these GPUs, {} fits; leave training.layout out to get the fastest that does.",
                        summary(*layout)),
            {search}};
  }
  for (int gpus = 2; gpus <= most_gpus; gpus *= 2) {
    if (gpus <= space.training.gpus) continue;
    freed.gpus = gpus;
    if (const auto layout = layout_that_fits(space.machine, space.model, freed)) {
      search.label = fmt::format("Train on {} GPUs", with_commas(gpus));
      const int node = space.machine.gpus_per_node;
      if (gpus > space.machine.gpus)
        search.settings.emplace_back("cluster.gpus", std::to_string(gpus < node ? gpus : ceil_div(gpus, node) * node));
      search.settings.emplace_back("training.gpus", std::to_string(gpus));
      return {fmt::format("It would fit on {} of these GPUs, with {}.", with_commas(gpus), summary(*layout)), {search}};
    }
  }
  return {"No number of these GPUs holds it: shorten seq_len, or use a GPU with more memory."};
}

Finding shortage_of_memory(const LayoutSpace& space, const TrainingResult& result) {
  WayOut way = what_would_fit(space);
  Layout recomputed = result.layout;
  recomputed.recompute = Recompute::full;
  if (result.layout.recompute != Recompute::full && memory_needed(space.job(recomputed)) <= result.memory_capacity)
    way.remedies.push_back(remedy_setting("Recompute activations", "training.layout.recompute", "full"));
  return {Severity::error, "out_of_memory",
          fmt::format("The fullest GPU needs {} GiB and has {}: {} GiB short. {}",
                      rounded(result.memory.needed / units::gib), rounded(result.memory_capacity / units::gib),
                      rounded((result.memory.needed - result.memory_capacity) / units::gib), way.text),
          std::move(way.remedies)};
}

void widen_range(const LayoutSpace& space, TrainingResult& result) {
  const Gpu& gpu = space.machine.gpu;

  if (gpu.measured_gpus == 0) {
    result.time_error = std::max(result.time_error, uncalibrated_error);
    result.findings.push_back(
        {Severity::warning, "uncalibrated_gpu",
         fmt::format(
             "This GPU ({}) is uncalibrated: no measured run of it was fitted, so the step time is an extrapolation "
             "from its datasheet and may be {} off. Fit a run of your own with calibrate.",
             gpu.name, percent(result.time_error, 0))});
    return;
  }
  const Precision precision = space.training.precision;
  const Architecture& design = gpu.architecture;
  if (const int sources = for_precision(precision, design.bf16_sources, design.fp8_sources, design.fp4_sources);
      sources < 2) {
    result.time_error = std::max(result.time_error, uncalibrated_error);
    result.findings.push_back(
        {Severity::warning, "thin_calibration",
         fmt::format("The {}'s {} speed rests on {}, so the step time may be {} off. Before choosing between GPUs on "
                     "it, fit a run of your own with calibrate.",
                     gpu.name, name_of(precision),
                     sources == 0 ? "an estimate, not a measured run" : "one source's runs",
                     percent(result.time_error, 0))});
  } else if (result.layout.gpus() > 2 * gpu.measured_gpus) {
    result.time_error *= extrapolated_error_factor;
    result.findings.push_back({Severity::note, "extrapolated_scale",
                               fmt::format("The largest measured {} run has {} GPUs, so {} is an extrapolation and the "
                                           "step time's range is widened to {}.",
                                           gpu.name, with_commas(gpu.measured_gpus), with_commas(result.layout.gpus()),
                                           percent(result.time_error, 0))});
  }
}

void widen_for_layers(const Transformer& model, TrainingResult& result) {
  if (!model.has_uncalibrated_layers()) return;
  result.time_error = std::max(result.time_error, uncalibrated_error);
  result.findings.push_back(
      {Severity::warning, "uncalibrated_layers",
       fmt::format(
           "The model's {} layers are uncalibrated: no measured run has them, so their cost follows from GEMM and "
           "HBM rates alone, and the step time may be {} off. Fit a run of your own with calibrate.",
           model.linear_layers > 0 ? name_of(model.linear_attention) : "sparse attention",
           percent(result.time_error, 0))});
}

void assess_waits(const LayoutSpace& space, TrainingResult& result) {
  if (result.step.overstated) {
    result.findings.push_back(
        {Severity::note, "replicas_in_lockstep",
         "This job's traffic is too tangled to simulate its pipeline replicas apart in reasonable "
         "time. They move at the pace of the slowest, which can only overstate the step."});
  }
  struct Wait {
    Activity activity;
    const char *what, *remedy;
    bool imposed = false;  // by a width that the scenario fixes
  };
  const auto& fixed = space.training.layout;
  for (const Wait& wait :
       {Wait{Activity::tp, "tensor-parallel traffic", "Lower tp, above all if it is wider than a scale-up domain.",
             fixed.tp.has_value()},
        Wait{Activity::cp, "context-parallel traffic",
             "Lower cp, above all if tp x cp is wider than a scale-up domain.", fixed.cp.has_value()},
        Wait{Activity::ep, "expert-parallel traffic", "Lower ep, above all if it is wider than a scale-up domain.",
             fixed.ep.has_value()},
        Wait{Activity::dp, "data-parallel traffic",
             "Raise global_batch, or use a faster or less oversubscribed fabric."},
        Wait{Activity::pp, "pipeline traffic", "Use a faster fabric, or a rank_order that keeps stages close."},
        Wait{Activity::bubble, "the pipeline's bubble", "Raise global_batch or vpp, or lower pp.",
             fixed.pp.has_value()}}) {
    const double share = result.step.breakdown.of(wait.activity) / result.step.time;
    if (share < notable_share) continue;
    result.findings.push_back({Severity::note, fmt::format("{}_high", name_of(wait.activity)),
                               fmt::format("{} of the step goes to {}. {}", percent(share, 0), wait.what, wait.remedy),
                               remedy_if(wait.imposed, searched_layout("Search for the fastest layout"))});
  }
}

void assess_placement(const LayoutSpace& space, TrainingResult& result) {
  const Layout& layout = result.layout;
  if (const int idle = result.idle_gpus = space.training.gpus - layout.gpus(); idle > 0) {
    result.findings.push_back({Severity::warning, "idle_gpus",
                               fmt::format("The layout leaves {} of the job's {} GPUs idle, and MFU counts them. "
                                           "Choose a global_batch and a GPU count with more factors in common.",
                                           with_commas(idle), with_commas(space.training.gpus))});
  }
  const int domain = racked_domain(space.machine, space.job(layout).mesh);
  if (const int full = space.machine.scale_up_domain; domain != full) {
    const int needed = ceil_div(layout.gpus(), domain), bought = ceil_div(space.machine.gpus, full);
    std::string message = fmt::format(
        "Scale-up domains are taken to hold {} GPUs rather than {}, so that no tensor or expert group is split.",
        domain, full);
    std::vector<ScenarioEdit> remedies;
    if (needed > bought) {
      const int held = space.machine.gpus / full * domain;
      remedies = {remedy_setting(fmt::format("Make domains of {} GPUs", domain), "cluster.scale_up_domain", domain)};
      // A fixed dp would no longer divide the job.
      if (held > 0)
        remedies.push_back({fmt::format("Train on {} GPUs", with_commas(held)),
                            {{"training.gpus", std::to_string(held)}, {"training.layout.dp", "null"}}});
      message += fmt::format(
          " That takes {} domains, and the racks and costs are for {}. Set cluster.scale_up_domain to {}, or "
          "training.gpus to {}.",
          needed, bought, domain, held);
    }
    result.findings.push_back(
        {needed > bought ? Severity::warning : Severity::note, "part_filled_domains", message, std::move(remedies)});
  }
  if (layout.ep > 1 && space.training.expert_imbalance == 0) {
    result.findings.push_back({Severity::note, "even_routing",
                               "Tokens are routed evenly over the experts, as in benchmarks. Real routing has been "
                               "measured 8 to 20% slower: see training.expert_imbalance."});
  }
}

}  // namespace

void assess_training(const LayoutSpace& space, TrainingResult& result) {
  if (!result.fits()) result.findings.push_back(shortage_of_memory(space, result));
  if (result.fits() && result.lean()) {
    result.findings.push_back(
        {Severity::note, "lean_memory",
         fmt::format("The layout fits only with a fused loss{}{}, which is assumed.",
                     is_quantized(space.training.precision) && space.training.stack.caches_fp8_weights
                         ? ", MLP activations kept in FP8"
                         : "",
                     space.training.stack.lean_gradient_size > Bytes{} ? " and 16-bit gradients" : "")});
  }
  if (const auto refusal = framework_refusal(space.machine.gpu, space.model, space.training, result.layout)) {
    const Framework framework = *framework_of(space.training.stack);
    result.findings.push_back({Severity::warning, "framework_refuses",
                               fmt::format("{} {} would refuse this layout, so it gets no flags: {}", framework.name,
                                           framework.release, *refusal)});
  }
  const Stack& stack = space.training.stack;
  const double stack_range = result.time_error = space.model.is_moe()                        ? stack.moe_step_error
                                                 : space.training.method == Method::pretrain ? stack.step_error
                                                                                             : stack.tuning_step_error;
  widen_range(space, result);
  widen_for_layers(space.model, result);
  result.errors = step_errors(space.machine, space.training, result.step, stack_range, result.time_error);
  result.time_error = range_of(result.errors, Error::Kind::time);
  assess_placement(space, result);
  assess_waits(space, result);
}

}  // namespace flopcast::core
