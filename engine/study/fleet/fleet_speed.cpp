#include "engine/study/fleet/fleet_speed.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "engine/sim/step/step_traffic.hpp"
#include "engine/study/fleet/rl_job.hpp"
#include "engine/study/workload.hpp"
#include "models/schema/reading.hpp"

namespace flopcast::core {
namespace {

constexpr int reference_seq_len = 4096, reference_batch = 128;
constexpr std::string_view usual_reference_model = "llama3-8b";
constexpr int class_runs_kept = 256, largest_sized_job = 4096;

// One small job in the GPU's usual server, so that only the GPU and its cap differ between two of these.
TrainingInput reference_job(const FleetInput& input, const Gpu& gpu, Watts cap) {
  const std::optional<Transformer>& chosen = input.demand.reference_model;
  TrainingInput job{{.gpu = gpu, .gpus = reference_gpus, .power_cap = cap},
                    {chosen ? *chosen : read_as<Transformer>(usual_reference_model, input.library)}};
  Reading reading(input.library);
  reading.read(job.machine.fabric, Value::object(), {});
  job.machine.finish(reading);
  reading.read(job.work.training, Value::object({{"seq_len", reference_seq_len}, {"global_batch", reference_batch}}),
               {});
  job.work.training.fit_to(job.machine, &job.work.model, reading);
  reading.throw_problems();
  return job;
}

struct ClassRunInput {
  Machine machine;
  Transformer model;
  Training training;
  Storage storage;
  Reliability reliability;
  std::uint64_t seed;
  auto operator<=>(const ClassRunInput&) const = default;
};

ClassRunInput class_run_input(const FleetInput& input, const JobClass& job_class, int gpus) {
  ClassRunInput run{input.pool,    *job_class.model,  job_class.training.value_or(input.training),
                    input.storage, input.reliability, input.seed};
  run.machine.gpus = std::max(run.machine.gpus, gpus);  // one that is too large still has its hours
  run.machine.faults.clear();                           // the job may land anywhere
  run.reliability.preemptions_per_node_hour.reset();
  run.training.gpus = gpus;
  run.training.tokens = job_class.tokens;
  if (!job_class.training) {
    run.training.global_batch = run.training.shard_gpus = 0;
    run.training.layout = {};
    // The fleet simulates where it lands, and beside whom.
    run.training.placement = Placement::packed;
    run.training.neighbours = Neighbours::none;
  }
  Reading reading(input.library);
  run.training.fit_to(run.machine, &run.model, reading);
  reading.throw_problems();
  return run;
}

struct TrafficInput {
  Machine machine;
  Transformer model;
  Training training;
  Layout layout;
  std::uint64_t seed;

  auto operator<=>(const TrafficInput&) const = default;
};

RunAsJob trained_on(const FleetInput& input, const JobClass& job_class, int gpus, Context& context) {
  const ClassRunInput run = class_run_input(input, job_class, gpus);
  return *context.cached(run, class_runs_kept, [&] {
    const Options options{Depth::figures};
    const Seconds input_time = input_times(run.machine, run.storage, run.training).longest();
    const TrainingInput job{run.machine, {run.model, run.training, input_time}, run.seed};
    const TrainingResult training = study_training(job, options, context);
    RunAsJob result =
        run_as_job(gpus, training, study_run({job, training, run.storage, run.reliability}, options, context));
    if (result.workable)
      result.traffic = job_traffic(run.machine, run.model, run.training, training.layout, run.seed, context);
    return result;
  });
}

}  // namespace

RunAsJob run_as_job(int gpus, const TrainingResult& training, const RunResult& run) {
  return {gpus,
          run.finishes ? std::min(run.steady_p50, longest_job) : longest_job,
          {run.steady_goodput, training.step.mfu * training.layout.gpus() / gpus},
          training.fits() && run.finishes,
          training.layout,
          training.memory.needed};
}

RunAsJob run_as_job(const FleetInput& input, const JobClass& job_class, int gpus, Context& context) try {
  if (!job_class.rl) return trained_on(input, job_class, gpus, context);
  const RunAsJob training = trained_on(input, job_class, training_gpus_of(*job_class.rl, gpus), context);
  return rl_job(input, job_class, gpus, training, context);
} catch (const InputError& error) {
  const std::string key = fmt::format("demand.jobs.{}", &job_class - input.demand.jobs.data());
  const InputError placed = error.nested("rl", key).nested("serving", key + ".rl");
  throw job_class.training ? placed.nested("training", key) : placed;
}

RunAsJob smallest_job(const FleetInput& input, const JobClass& job_class, int least_gpus, Context& context) {
  std::optional<RunAsJob> first;
  for (int gpus = least_gpus; gpus <= largest_sized_job; gpus *= 2) {
    try {
      const RunAsJob job = run_as_job(input, job_class, gpus, context);
      if (job.workable) return job;
      if (!first) first = job;
    } catch (const InputError&) {
      continue;  // the class's own layout or batch may suit another number
    }
  }
  return first ? *first : run_as_job(input, job_class, least_gpus, context);
}

std::vector<RunAsJob> class_jobs(const FleetInput& input, const JobClass& job_class, Context& context) {
  if (job_class.gpus.empty()) return {smallest_job(input, job_class, 1, context)};
  std::vector<RunAsJob> jobs;
  jobs.reserve(job_class.gpus.size());
  for (const int gpus : job_class.gpus) jobs.push_back(run_as_job(input, job_class, gpus, context));
  return jobs;
}

JobTraffic job_traffic(const Machine& machine, const Transformer& model, const Training& training, const Layout& layout,
                       std::uint64_t seed, Context& context) {
  const FabricSpec& fabric = machine.fabric;
  const bool may_bind = std::ranges::any_of(fabric.oversubscription, [](double ratio) { return ratio > 1; }) ||
                        fabric.routing == Routing::ecmp || fabric.topology == Shape::dragonfly ||
                        machine.scale_up_domain > machine.gpus_per_node;
  const bool undisturbed = training.placement == Placement::packed && training.neighbours == Neighbours::none;
  if (!may_bind || !undisturbed || layout.gpus() <= machine.gpus_per_node) return {};
  return *context.cached(TrafficInput{machine, model, training, layout, seed}, class_runs_kept,
                         [&] { return traffic_of({machine, model, training, layout}, seed, context); });
}

std::vector<double> pool_speeds(const FleetInput& input, Context& context) {
  std::vector<double> speeds = {1};
  for (const Pool* pool : std::span(input.pools).subspan(1))
    speeds.push_back(1 / time_factor(input.on(*pool), input.pool.gpu, input.pool.power_cap, context));
  return speeds;
}

double time_factor(const FleetInput& input, const std::optional<Gpu>& measured_on, std::optional<Watts> cap,
                   Context& context) {
  if (!measured_on) return 1;
  const Watts limit = std::clamp(cap.value_or(measured_on->tdp), 2 * measured_on->idle, measured_on->tdp);
  const TrainingInput there = reference_job(input, *measured_on, limit);
  return relative_speed(there.work, there.machine, reference_performance(input, context), there.seed, context).ratio;
}

Performance reference_performance(const FleetInput& input, Context& context) {
  const TrainingInput job = reference_job(input, input.pool.gpu, input.pool.power_cap);
  return performance_of(job.work, job.machine, job.seed, context);
}

}  // namespace flopcast::core
