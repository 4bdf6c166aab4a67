#include "engine/study/fleet/fleet_speed.hpp"

#include <algorithm>

#include "engine/study/report.hpp"
#include "models/demand/fleet_job.hpp"
#include "models/schema/reading.hpp"

namespace flopcast::core {
namespace {

constexpr int reference_gpus = 8, reference_seq_len = 4096, reference_batch = 128;
constexpr std::string_view usual_reference_model = "llama3-8b";

StepResult simulate_reference(const Scenario& scenario, const Transformer& model, const Gpu& gpu, Watts cap,
                              Context& context) {
  Reading reading(*scenario.library);
  Machine machine{.gpu = gpu, .gpus = reference_gpus, .power_cap = cap};
  reading.read(machine.fabric, Value::object(), {});
  machine.finish(reading);
  Training training;
  reading.read(training, Value::object({{"seq_len", reference_seq_len}, {"global_batch", reference_batch}}), {});
  training.fit_to(machine, &model, reading);
  reading.throw_problems();
  return study_training(machine, model, training, 1, {}, {Depth::figures}, context).step;
}

// One small job in the GPU's usual server, so that only the GPU and its cap differ between two of these.
StepResult reference_step(const Scenario& scenario, const Gpu& gpu, Watts cap, Context& context) {
  const std::optional<Transformer>& chosen = scenario.demand.reference_model;
  const Transformer model = chosen ? *chosen : read_as<Transformer>(usual_reference_model, *scenario.library);
  const Value inputs = Value::list({to_value(gpu), to_value(model), cap.base()});
  return *context.cached<StepResult>("reference step" + inputs.brief(),
                                     [&] { return simulate_reference(scenario, model, gpu, cap, context); });
}

Scenario scenario_of_class(Scenario scenario, const JobClass& job_class, int gpus) {
  scenario.cluster.gpus = std::max(scenario.cluster.gpus, gpus);  // one that is too large still has its hours
  scenario.cluster.faults.clear();                                // the job may land anywhere
  scenario.reliability.preemptions_per_node_hour.reset();
  scenario.model = job_class.model;
  Training& training = scenario.training;
  training.gpus = gpus;
  training.tokens = job_class.tokens;
  training.global_batch = training.shard_gpus = 0;
  training.layout = {};
  Reading reading(*scenario.library);
  training.fit_to(scenario.cluster, &*scenario.model, reading);
  reading.throw_problems();
  return scenario;
}

}  // namespace

RunAsJob run_as_job(const Scenario& scenario, const Report& report) {
  const TrainingResult& training = *report.training;
  const RunResult& run = *report.run;
  return {run.finishes ? std::min(run.steady_p50, longest_job) : longest_job,
          {run.steady_goodput, training.step.mfu * training.layout.gpus() / scenario.training.gpus},
          training.fits() && run.finishes};
}

RunAsJob run_as_job(const Scenario& scenario, const JobClass& job_class, int gpus, Context& context) {
  const Scenario job = scenario_of_class(scenario, job_class, gpus);
  const Value inputs = Value::list(
      {to_value(job.cluster), to_value(*job.model), to_value(job.training), to_value(job.reliability), job.seed});
  return *context.cached<RunAsJob>("run as job" + inputs.brief(), [&] {
    const Options options{Depth::figures};
    Report report;
    report.training =
        study_training(job.cluster, *job.model, job.training, job.seed, input_time_per_step(job), options, context);
    report.run = study_run(job, report, options, context);
    return run_as_job(job, report);
  });
}

double time_factor(const Scenario& scenario, const std::optional<Gpu>& measured_on, std::optional<Watts> cap,
                   Context& context) {
  if (!measured_on) return 1;
  const Cluster& cluster = scenario.cluster;
  const Watts limit = std::clamp(cap.value_or(measured_on->tdp), 2 * measured_on->idle, measured_on->tdp);
  return reference_step(scenario, cluster.gpu, cluster.power_cap, context).time /
         reference_step(scenario, *measured_on, limit, context).time;
}

double reference_mfu(const Scenario& scenario, Context& context) {
  return reference_step(scenario, scenario.cluster.gpu, scenario.cluster.power_cap, context).mfu;
}

}  // namespace flopcast::core
