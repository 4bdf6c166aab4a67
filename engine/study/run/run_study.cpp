#include "engine/study/run/run_study.hpp"

#include <algorithm>

#include "engine/study/report.hpp"
#include "engine/study/run/failure_model.hpp"
#include "engine/study/run/run_detail.hpp"
#include "models/scenario/scenario.hpp"

namespace flopcast::core {
namespace {

constexpr int most_interruptions_drawn = 600;

// A short run may keep little of its time only because the last save dwarfs it, and still ends.
bool makes_progress(const RunSpec& spec) {
  constexpr double least_goodput = 0.01, few_interruptions = 100;
  const double goodput = expected_goodput(spec.job, std::min(spec.interval, spec.work));
  return goodput >= least_goodput || spec.job.interruption_rate() * spec.work <= few_interruptions * goodput;
}

RunDetail planned_run(const Scenario& scenario, const TrainingResult& training) {
  RunDetail run;
  RunSpec& spec = run.spec;
  spec.job = failure_model_of(scenario, training);
  spec.work = scenario.training.tokens / training.step.tokens_per_second;
  run.checkpoint_size = checkpoint_size(scenario);
  run.paying_spares = paying_spares(spec.job);
  const Seconds shortest = std::max(training.step.time, spec.job.checkpoint.lag);
  run.best_interval = std::max(shortest, best_interval(spec.job, shortest, std::min(spec.work, units::year)));
  spec.interval = std::max(shortest, scenario.reliability.checkpoint_interval.value_or(run.best_interval));
  return run;
}

}  // namespace

Seconds input_time_per_step(const Scenario& scenario) { return input_times(scenario).longest(); }

RunResult study_run(const Scenario& scenario, const Report& report, const Options& options, Context& context) {
  RunDetail run = planned_run(scenario, *report.training);
  RunResult result{.finishes = makes_progress(run.spec), .goodput = 0};
  if (result.finishes) {
    const RunOutcomes& outcomes =
        run.outcomes.emplace(simulate_run(run.spec, scenario.seed, scenario.reliability.replicas, context));
    result.p10 = outcomes.percentile(0.1);
    result.p50 = outcomes.percentile(0.5);
    result.p90 = outcomes.percentile(0.9);
    result.mean = outcomes.mean;
    result.goodput = run.spec.work / std::max(run.spec.work, outcomes.mean);
    result.steady_p50 = result.p50;
    result.steady_goodput = result.goodput;
    if (run.spec.job.preemption_rate() > Frequency{}) {
      Scenario owned = scenario;
      owned.reliability.preemptions_per_node_hour.reset();
      const RunResult steady = study_run(owned, report, {Depth::figures}, context);
      result.steady_p50 = steady.p50;
      result.steady_goodput = steady.goodput;
    }
    if (options.depth == Depth::charts) run.progress = trace_run(run.spec, scenario.seed, most_interruptions_drawn);
  }
  if (const auto deadline = scenario.plan.deadline) {
    run.deadline_chance = run.outcomes ? run.outcomes->chance_within(*deadline) : 0;
  }
  result.findings = run_findings(scenario, *report.training, run);
  result.detail = std::make_shared<const RunDetail>(std::move(run));
  return result;
}

}  // namespace flopcast::core
