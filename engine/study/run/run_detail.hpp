#pragma once
#include "engine/sim/run/run_simulation.hpp"
#include "models/base/finding.hpp"

namespace flopcast::core {

struct Machine;
struct RunInput;

struct RunDetail {
  RunSpec spec;
  Bytes checkpoint_size;
  Seconds best_interval;
  int paying_spares = 0;
  std::optional<RunOutcomes> outcomes;  // of a run that finishes, if the step time holds
  std::vector<Seconds> times;  // one for each draw of the step's error and the failures, in the order of the draws
  std::optional<double> deadline_chance;  // with a deadline
  std::vector<Progress> progress;         // of one replica, at the depth of charts
};

Findings run_findings(const RunInput& input, const RunDetail& run);
std::optional<Finding> unpriced_spares(const Machine& machine, const RunDetail& run);

}  // namespace flopcast::core
