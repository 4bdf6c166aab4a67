#include "engine/study/cost/spot_goodput.hpp"

#include <algorithm>

#include "models/site/node.hpp"

namespace flopcast::core {
namespace {

// Beyond this many GPUs a job is taken to replicate its state, and to save one copy.
constexpr int most_gpus_of_state = 64;

// A job with no model, whose checkpoint is as large as its GPUs' memory.
FailureModel plain_job(const SpotInput& input, int nodes) {
  const int gpus = nodes * node_gpus(input.machine);
  const Bytes state = std::min(gpus, most_gpus_of_state) * input.machine.gpu.memory;
  return {input.reliability,
          nodes,
          {},
          checkpoint_times(input.machine, input.storage, {state, gpus, input.reliability.async_checkpoint})};
}

double share_kept(FailureModel job, Seconds step) {
  job.spares.reset();  // the provider replaces nodes
  const double rate = job.reliability.preemptions_per_node_hour.value_or(default_preemptions_per_node_hour);
  const auto best_goodput = [&](double preemptions_per_node_hour) {
    job.reliability.preemptions_per_node_hour = preemptions_per_node_hour;
    return expected_goodput(job, best_interval(job, step, units::year));
  };
  const double steady = best_goodput(0);
  return steady > 0 ? std::min(1.0, best_goodput(rate) / steady) : 0;
}

}  // namespace

double spot_goodput(const SpotInput& input) {
  const double of_run =
      input.run ? share_kept(input.run->job, input.run->step) : share_kept(plain_job(input, 1), units::second);
  if (!input.gpu_time_by_size) return of_run;

  Seconds work, rented;
  const auto add = [&](Seconds gpu_time, double kept) {
    work += gpu_time;
    rented += gpu_time / std::max(kept, 1e-12);
  };
  const Seconds run = input.run ? input.run->gpus * input.run->time : Seconds{};
  add(run, of_run);
  for (auto [gpus, gpu_time] : *input.gpu_time_by_size) {
    if (input.run && gpus == input.run->gpus) gpu_time = std::max(Seconds{}, gpu_time - run);
    add(gpu_time, share_kept(plain_job(input, ceil_div(gpus, input.machine.gpus_per_node)), units::second));
  }
  return work > Seconds{} ? work / rented : of_run;
}

}  // namespace flopcast::core
