#include "engine/study/training/training_study.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "engine/sim/core/parallel.hpp"
#include "engine/sim/step/exact_limits.hpp"
#include "engine/sim/step/step.hpp"
#include "engine/study/remedies.hpp"
#include "engine/study/training/layout_search.hpp"
#include "engine/study/training/training_findings.hpp"
#include "models/base/format.hpp"
#include "models/fabric/topology.hpp"

namespace flopcast::core {
namespace {

constexpr int layouts_shown = 4, steps_kept = 512;
constexpr int scaling_steps_down = 4, scaling_steps_up = 2;

std::vector<ScalingPoint> scaling_of(const LayoutSpace& space, const Layout& layout, std::uint64_t seed,
                                     Context& context) {
  std::vector<ScalingPoint> points;
  Machine machine = space.machine;
  machine.faults.clear();
  Training training = space.training;
  training.draws = 1;
  for (int doublings = -scaling_steps_down; doublings <= scaling_steps_up; ++doublings) {
    Layout scaled = layout;
    scaled.dp = doublings < 0 ? layout.dp >> -doublings : layout.dp << doublings;
    if (scaled.dp == 0 || scaled.gpus() > most_gpus || !layout_problems(space.model, training, scaled).empty())
      continue;
    machine.gpus = training.gpus = scaled.gpus();
    try {
      points.push_back({scaled.gpus(), simulate_step({machine, space.model, training, scaled}, seed, {}, context).mfu});
    } catch (const InputError&) {
      break;  // the fabric as specified goes no larger
    }
  }
  return points;
}

// All that the choice of a layout and its step depend on. Storage and prices change neither, so a sweep or a plan over
// those searches once.
struct StepInput {
  Machine machine;
  Transformer model;
  Training training;
  std::uint64_t seed;
  Depth depth;
  bool exact, unrouted;
  auto operator<=>(const StepInput&) const = default;
};

void choose_layout(const LayoutSpace& space, const StepInput& input, Context& context, TrainingResult& result) {
  if (const std::optional<Layout> only = space.only_layout()) {
    result.layout = *only;
    return;
  }
  const int count = input.depth == Depth::figures ? 1 : layouts_shown;
  const auto [best, unexplored] =
      input.unrouted ? fastest_unrouted(space, context) : fastest_layouts(space, count, input.seed, context);
  result.layout = best.empty() ? leanest_layout(space).layout : best.front().layout;
  if (best.empty()) return;
  result.runners_up.assign(best.begin() + 1, best.end());
  if (unexplored && *unexplored < 0.99 * best.front().time) {
    result.search_left = 1 - *unexplored / best.front().time;
    result.findings.push_back(
        {Severity::note, "search_stopped",
         fmt::format("The layout search stopped at its limit of effort. An untried layout could at best be {} quicker; "
                     "fix more of training.layout to search the rest fully.",
                     percent(*result.search_left, 0))});
  }
}

// As if data were always at hand.
struct Unstalled {
  TrainingResult result;
  std::optional<Seconds> repaired, alone;  // the same layout's step with no faults, and with no neighbours
};

Unstalled unstalled(const LayoutSpace& space, const StepInput& input, Context& context) {
  Unstalled all;
  TrainingResult& result = all.result;
  choose_layout(space, input, context, result);
  const TrainingJob job = space.job(result.layout);
  Machine repaired = space.machine;
  repaired.faults.clear();
  Training undisturbed = space.training;
  undisturbed.neighbours = Neighbours::none;
  const auto time_on = [&](const Machine& machine, const Training& training) {
    return simulate_step({machine, space.model, training, result.layout}, input.seed, {}, context).time;
  };
  std::vector<std::function<void()>> steps = {[&] {
    result.step =
        simulate_step(job, input.seed, {input.exact, input.depth == Depth::charts, {}, input.unrouted}, context);
  }};
  if (input.depth != Depth::figures && repaired != space.machine)
    steps.emplace_back([&] { all.repaired = time_on(repaired, space.training); });
  if (input.depth != Depth::figures && undisturbed != space.training)
    steps.emplace_back([&] { all.alone = time_on(space.machine, undisturbed); });
  for_each_index(count_of(steps), [&](int step) { steps[step](); });

  for (int stage = 0; stage < job.layout.pp; ++stage) result.memory_by_stage.push_back(memory_of_stage(job, stage));
  result.memory = std::ranges::max(result.memory_by_stage, {}, &MemoryUse::needed);
  result.memory_capacity = space.machine.gpu.memory;
  if (input.depth == Depth::charts) result.scaling = scaling_of(space, result.layout, input.seed, context);
  return all;
}

void assess_faults(Seconds healthy, TrainingResult& result) {
  if (result.step.time < 1.01 * healthy) return;
  result.findings.push_back({Severity::warning,
                             "faults_slow_the_step",
                             fmt::format("cluster.faults make the step {} longer. Repaired, the same layout takes {}.",
                                         percent(result.step.time / healthy - 1, 0), readable(healthy)),
                             {repair_of_faults()}});
}

void assess_neighbours(const Training& training, Seconds alone, TrainingResult& result) {
  if (result.step.time < 1.01 * alone) return;
  result.findings.push_back(
      {Severity::warning, "neighbors_slow_the_step",
       fmt::format("The neighbors' {} (training.neighbors) shares the job's uplinks, and makes the step {} longer. "
                   "Alone, it takes {}. Pack the job, or use less oversubscription.",
                   name_of(training.neighbours), percent(result.step.time / alone - 1, 0), readable(alone)),
       remedy_if(training.placement != Placement::packed,
                 remedy_setting("Pack the job", "training.placement", "packed"))});
}

TrainingResult study_connected(const Machine& machine, const TrainingWorkload& work, std::uint64_t seed,
                               const Options& options, Context& context) {
  const LayoutSpace space(machine, work.model, work.training);
  const StepInput input{machine, work.model, work.training, seed, options.depth, options.exact, options.unrouted};
  auto [result, repaired, alone] = *context.cached(input, steps_kept, [&] { return unstalled(space, input, context); });
  const TrainingJob job = space.job(result.layout);
  const bool charts = options.depth == Depth::charts;
  if (work.input_time > result.step.time)
    result.step = simulate_step(job, seed, {options.exact, charts, work.input_time, options.unrouted}, context);
  if (charts) {
    for (const Seconds busy : link_busy_times(job, seed, context)) result.link_loads.push_back(busy / result.step.time);
  }
  if (repaired) assess_faults(std::max(*repaired, work.input_time), result);
  if (alone) assess_neighbours(work.training, std::max(*alone, work.input_time), result);
  assess_training(space, result);
  return result;
}

}  // namespace

TrainingResult study_training(const TrainingInput& input, const Options& options, Context& context) {
  const Training& training = input.work.training;
  if (options.exact && !training.layout.dp) refuse_if_too_many_for_exact(training.gpus);
  try {
    return study_connected(input.machine, input.work, input.seed, options, context);
  } catch (const Partitioned& partition) {
    Machine repaired = input.machine;
    repaired.faults.clear();
    TrainingResult result = study_connected(repaired, input.work, input.seed, options, context);
    result.link_loads.clear();
    result.findings.push_back(
        {Severity::error,
         "partitioned",
         std::string("The faults stop the job: ") + partition.what() + ". The figures are for the repaired cluster.",
         {repair_of_faults()}});
    return result;
  }
}

}  // namespace flopcast::core
