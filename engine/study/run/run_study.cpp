#include "engine/study/run/run_study.hpp"

#include <algorithm>

#include "engine/study/run/run_detail.hpp"
#include "models/base/percentile.hpp"
#include "models/base/random.hpp"

namespace flopcast::core {
namespace {

constexpr int most_interruptions_drawn = 600;

// A short run may keep little of its time only because the last save dwarfs it, and still ends.
bool makes_progress(const RunSpec& spec) {
  constexpr double least_goodput = 0.01, few_interruptions = 100;
  const double goodput = expected_goodput(spec.job, std::min(spec.interval, spec.work));
  return goodput >= least_goodput || spec.job.interruption_rate() * spec.work <= few_interruptions * goodput;
}

FailureModel failure_model_of(const RunInput& input, Bytes checkpoint) {
  const Machine& machine = input.job.machine;
  const Reliability& reliability = input.reliability;
  const int gpus = input.training.layout.gpus(), nodes = ceil_div(gpus, machine.gpus_per_node);
  const Seconds reading = input_times(machine, input.storage, input.job.work.training).bandwidth;
  const CheckpointWrite write{checkpoint, gpus, reliability.async_checkpoint,
                              std::min(1.0, reading / input.training.step.time)};
  FailureModel job{reliability, nodes, {}, checkpoint_times(machine, input.storage, write)};
  if (const TrainingWorkload& work = input.job.work; work.training.frozen()) {
    // The frozen weights are never written, but every restart reads them.
    const CheckpointWrite all{checkpoint + work.model.parameters() * bf16_size, gpus, reliability.async_checkpoint, 0};
    job.checkpoint.restore = checkpoint_times(machine, input.storage, all).restore;
  }
  if (const auto bought = reliability.spare_nodes) job.spares = *bought + machine.nodes() - nodes;
  return job;
}

RunDetail run_to_simulate(const RunInput& input) {
  const TrainingResult& training = input.training;
  RunDetail run;
  RunSpec& spec = run.spec;
  run.checkpoint_size =
      input.reliability.checkpoint_size(input.job.work.training.trained_parameters(input.job.work.model));
  spec.job = failure_model_of(input, run.checkpoint_size);
  spec.work = input.job.work.training.tokens / training.step.tokens_per_second;
  run.paying_spares = paying_spares(spec.job);
  const Seconds shortest = std::max(training.step.time, spec.job.checkpoint.lag);
  run.best_interval = std::max(shortest, best_interval(spec.job, shortest, std::min(spec.work, units::year)));
  spec.interval = std::max(shortest, input.reliability.checkpoint_interval.value_or(run.best_interval));
  return run;
}

// A slower step stretches the whole run, failures and all.
std::vector<Seconds> times_drawn(const RunOutcomes& outcomes, const Errors& errors, std::uint64_t seed) {
  RandomStream luck(seed, "replica");
  std::vector<Seconds> times;
  for (const double factor : error_factors(errors, seed))
    times.push_back(factor * outcomes.times[luck.below(count_of(outcomes.times))]);
  return times;
}

}  // namespace

InputTimes input_times(const Machine& machine, const Storage& storage, const Training& training) {
  return input_times(machine, storage, training.gpus, {training.global_batch, training.tokens_per_step()});
}

RunResult study_run(const RunInput& input, const Options& options, Context& context) {
  RunDetail run = run_to_simulate(input);
  RunResult result{.finishes = makes_progress(run.spec), .goodput = 0};
  if (result.finishes) {
    const RunOutcomes& outcomes =
        run.outcomes.emplace(simulate_run(run.spec, input.job.seed, input.reliability.replicas, context));
    run.times = times_drawn(outcomes, input.training.errors, input.job.seed);
    result.p50 = outcomes.percentile(0.5);  // the error is as likely either way
    result.p10 = std::min(result.p50, percentile_of(run.times, 0.1));
    result.p90 = std::max(result.p50, percentile_of(run.times, 0.9));
    result.planned = std::max(result.p50, percentile_of(run.times, input.confidence));
    result.mean = outcomes.mean;
    result.goodput = run.spec.work / std::max(run.spec.work, outcomes.mean);
    result.steady_p50 = result.p50;
    result.steady_goodput = result.goodput;
    if (run.spec.job.preemption_rate() > Frequency{}) {
      RunInput owned = input;
      owned.reliability.preemptions_per_node_hour.reset();
      const RunResult steady = study_run(owned, {Depth::figures}, context);
      result.steady_p50 = steady.p50;
      result.steady_goodput = steady.goodput;
    }
    if (options.depth == Depth::charts) run.progress = trace_run(run.spec, input.job.seed, most_interruptions_drawn);
  }
  if (const auto deadline = input.deadline) {
    run.deadline_chance =
        static_cast<double>(std::ranges::count_if(run.times, [&](Seconds time) { return time <= *deadline; })) /
        error_draw_count;
  }
  result.findings = run_findings(input, run);
  result.unpriced_spares = unpriced_spares(input.job.machine, run);
  result.detail = std::make_shared<const RunDetail>(std::move(run));
  return result;
}

}  // namespace flopcast::core
