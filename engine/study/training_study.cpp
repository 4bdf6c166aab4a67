#include "engine/study/training_study.hpp"

#include <algorithm>

namespace flopcast::core {

// A first-order estimate from sustained matrix throughput alone.
TrainingResult study_training(const Machine& machine, const Transformer& model, const Training& training,
                              std::uint64_t /*seed*/, Seconds input_time, const Options& /*options*/,
                              Context& /*context*/) {
  TrainingResult result;
  result.layout.dp = training.gpus;
  const Flops work =
      3 * training.tokens_per_step() * model.forward_flops_per_token(model.mean_context(training.seq_len));
  const Seconds ideal = work / (training.gpus * machine.gpu.peak(training.precision));
  StepResult& step = result.step;
  step.time = step.breakdown.of(Activity::matmul) =
      std::max(input_time, ideal / machine.gpu.architecture.kernels.matmul);
  step.mfu = step.hfu = step.palm_mfu = ideal / step.time;
  step.tokens_per_second = training.tokens_per_step() / step.time;
  step.gpu_power = machine.power_cap;
  result.memory_capacity = machine.gpu.memory;
  return result;
}

}  // namespace flopcast::core
