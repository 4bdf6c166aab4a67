#include "engine/study/fleet/rl_job.hpp"

#include "engine/study/serving/serving_study.hpp"
#include "models/demand/fleet_job.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {
namespace {

// All are queued at once, and the update waits for the longest. None if the model cannot be served.
std::optional<Seconds> rollout_time(const FleetInput& input, const JobClass& job_class, int gpus, Context& context) {
  const ReinforcementLearning& rl = *job_class.rl;
  ServingInput job{input.pool, {*job_class.model, rl.serving}, input.seed};
  job.machine.gpus = gpus;
  job.machine.faults.clear();
  job.work.serving.requests = rl.rollouts;
  const ServingResult result = study_serving(job, {Depth::figures}, context);
  if (!result.serves() || result.outcome.rejected > 0) return std::nullopt;
  return rl.rollouts / result.outcome.request_rate;
}

// Every replica needs all the new weights, which a broadcast brings at the pace of one node's links.
Seconds weight_sync_time(const Machine& machine, const Training& training, const Transformer& model, int gpus) {
  const Bandwidth rate = gpus > machine.gpus_per_node ? machine.fabric.nics_per_node * machine.fabric.nic_speed *
                                                            machine.fabric.transport.payload_share()
                                                      : machine.gpu.scale_up_bandwidth;
  return training.trained_parameters(model) * element_size(Precision::bf16) / rate;
}

}  // namespace

int training_gpus_of(const ReinforcementLearning& rl, int gpus) {
  if (rl.mode == RolloutMode::alternating) return gpus;
  if (gpus < 2)
    throw InputError("rl.mode", "\"overlapping\" needs two GPUs or more. Raise gpus, or use \"alternating\".");
  return gpus - std::clamp(static_cast<int>(std::lround(rl.rollout_gpu_share * gpus)), 1, gpus - 1);
}

RunAsJob rl_job(const FleetInput& input, const JobClass& job_class, int gpus, RunAsJob training, Context& context) {
  const ReinforcementLearning& rl = *job_class.rl;
  const Training& method = job_class.training ? *job_class.training : input.training;
  const bool overlaps = rl.mode == RolloutMode::overlapping;
  const int trainers = std::exchange(training.gpus, gpus);
  const std::optional<Seconds> rollouts = rollout_time(input, job_class, overlaps ? gpus - trainers : gpus, context);
  RunAsJob job = std::move(training);
  job.workable = job.workable && rollouts;
  if (!job.workable) return job;

  const double iterations = job_class.tokens / rl.tokens_per_iteration();
  const Seconds update = job.duration * job.pace.goodput / iterations;
  // A backward pass is two forward passes' work, or one where the weights are frozen.
  const Seconds with_scoring = update * (1 + rl.scoring_passes / (method.frozen() ? 2.0 : 3.0));
  const Seconds sync = weight_sync_time(input.pool, method, *job_class.model, gpus);
  const Seconds time = sync + (overlaps ? std::max(*rollouts, with_scoring) : *rollouts + with_scoring);
  job.rl = {*rollouts, with_scoring, sync, time};
  job.duration = std::min(job.duration * (time / update), longest_job);
  job.pace.mfu *= with_scoring / time * trainers / gpus;
  for (TrafficKind& kind : job.traffic) {
    kind.wire_share *= update / time;
    for (double& delay : kind.delays) delay *= update / time;
  }
  return job;
}

}  // namespace flopcast::core
