#pragma once

#include <map>
#include <optional>

#include "models/hardware/machine.hpp"
#include "models/site/goodput.hpp"
#include "models/site/storage.hpp"

namespace flopcast::core {

struct SpotRun {
  FailureModel job;
  Seconds step;
  int gpus = 0;
  Seconds time;  // on nodes that are never preempted
};

struct SpotInput {
  const Machine& machine;
  const Storage& storage;
  const Reliability& reliability;
  std::optional<SpotRun> run;
  std::optional<std::map<int, Seconds>> gpu_time_by_size;  // of simulated jobs, the run among them
};

// The work that an hour on spot instances keeps, over that of an hour that is never preempted. It is all but zero for
// a large job. Simulated jobs count by their GPU time; otherwise the training run stands for all the work, or without
// a model a job of one node.
double spot_goodput(const SpotInput& input);

}  // namespace flopcast::core
