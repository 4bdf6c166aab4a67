#pragma once
#include "engine/sim/run/run_simulation.hpp"
#include "models/base/finding.hpp"

namespace flopcast::core {

struct TrainingResult;

struct RunDetail {
  RunSpec spec;
  Bytes checkpoint_size;
  Seconds best_interval;
  int paying_spares = 0;
  std::optional<RunOutcomes> outcomes;    // of a run that finishes
  std::optional<double> deadline_chance;  // with a deadline
  std::vector<Progress> progress;         // of one replica, at the depth of charts
};

Findings run_findings(const Scenario& scenario, const TrainingResult& training, const RunDetail& run);

}  // namespace flopcast::core
