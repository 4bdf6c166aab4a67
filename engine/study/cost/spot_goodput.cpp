#include "engine/study/cost/spot_goodput.hpp"

#include <algorithm>

#include "engine/study/fleet/fleet_detail.hpp"
#include "engine/study/report.hpp"
#include "engine/study/run/failure_model.hpp"
#include "models/scenario/scenario.hpp"
#include "models/site/node.hpp"

namespace flopcast::core {
namespace {

// Beyond this many GPUs a job is taken to replicate its state, and to save one copy.
constexpr int most_gpus_of_state = 64;

// A job with no model, whose checkpoint is as large as its GPUs' memory.
FailureModel plain_job(const Scenario& scenario, int nodes) {
  const int gpus = nodes * node_gpus(scenario.cluster);
  const Bytes state = std::min(gpus, most_gpus_of_state) * scenario.cluster.gpu.memory;
  return {scenario.reliability, nodes, {}, checkpoint_times(scenario, state, gpus, 0)};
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

double spot_goodput(const Scenario& scenario, const Report& report) {
  const double of_run = report.training
                            ? share_kept(failure_model_of(scenario, *report.training), report.training->step.time)
                            : share_kept(plain_job(scenario, 1), units::second);
  if (!report.fleet.detail) return of_run;

  Seconds work, rented;
  const auto add = [&](Seconds gpu_time, double kept) {
    work += gpu_time;
    rented += gpu_time / std::max(kept, 1e-12);
  };
  const Seconds run = report.run ? scenario.training.gpus * report.run->steady_p50 : Seconds{};
  add(run, of_run);
  for (auto [gpus, gpu_time] : report.fleet.detail->asked_by_size) {
    if (gpus == scenario.training.gpus) gpu_time = std::max(Seconds{}, gpu_time - run);
    add(gpu_time, share_kept(plain_job(scenario, ceil_div(gpus, scenario.cluster.gpus_per_node)), units::second));
  }
  return work > Seconds{} ? work / rented : of_run;
}

}  // namespace flopcast::core
