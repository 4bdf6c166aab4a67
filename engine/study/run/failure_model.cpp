#include "engine/study/run/failure_model.hpp"

#include <algorithm>

#include "engine/study/report.hpp"
#include "models/scenario/scenario.hpp"

namespace flopcast::core {

FailureModel failure_model_of(const Scenario& scenario, const TrainingResult& training) {
  const Cluster& cluster = scenario.cluster;
  const int gpus = training.layout.gpus(), nodes = ceil_div(gpus, cluster.gpus_per_node);
  const double loader_share = std::min(1.0, input_times(scenario).bandwidth / training.step.time);
  FailureModel job{
      scenario.reliability, nodes, {}, checkpoint_times(scenario, checkpoint_size(scenario), gpus, loader_share)};
  if (const auto bought = scenario.reliability.spare_nodes) job.spares = *bought + cluster.nodes() - nodes;
  return job;
}

}  // namespace flopcast::core
