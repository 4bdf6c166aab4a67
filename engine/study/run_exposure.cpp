#include "engine/study/run_exposure.hpp"

#include <algorithm>

#include "engine/study/report.hpp"
#include "models/scenario.hpp"
#include "models/site/node.hpp"

namespace flopcast::core {
namespace {

// A job that fills one node, whose checkpoint is as large as its GPUs' memory.
Exposure one_node_job(const Scenario& scenario) {
  const int gpus = node_gpus(scenario.cluster);
  return {scenario.reliability, 1, {}, checkpoint_times(scenario, gpus * scenario.cluster.gpu.memory, gpus, 0)};
}

}  // namespace

Exposure exposure_of(const Scenario& scenario, const TrainingResult& training) {
  const Cluster& cluster = scenario.cluster;
  const int gpus = training.layout.gpus(), nodes = ceil_div(gpus, cluster.gpus_per_node);
  const double loader_share = std::min(1.0, input_times(scenario).bandwidth / training.step.time);
  Exposure job{
      scenario.reliability, nodes, {}, checkpoint_times(scenario, checkpoint_size(scenario), gpus, loader_share)};
  if (const auto bought = scenario.reliability.spare_nodes) job.spares = *bought + cluster.nodes() - nodes;
  return job;
}

double spot_goodput(const Scenario& scenario, const Report& report) {
  Exposure job = report.training ? exposure_of(scenario, *report.training) : one_node_job(scenario);
  job.spares.reset();  // the provider replaces nodes
  const Seconds step = report.training ? report.training->step.time : units::second;
  const auto best_goodput = [&](double preemptions_per_node_hour) {
    job.reliability.preemptions_per_node_hour = preemptions_per_node_hour;
    return expected_goodput(job, best_interval(job, step, units::year));
  };
  const double steady = best_goodput(0);
  const double preempted =
      best_goodput(scenario.reliability.preemptions_per_node_hour.value_or(default_preemptions_per_node_hour));
  return steady > 0 ? std::min(1.0, preempted / steady) : 0;
}

}  // namespace flopcast::core
