#pragma once

#include "engine/sim/step/step_executor.hpp"
#include "models/training/training_job.hpp"

namespace flopcast::core {

// A round is one micro batch for each stage. Once two more rounds each add the same time, the rest are counted rather
// than run.
Execution extrapolated(const StepProgram& programs, const RankMap& rank_map, int micro_batches, const Context& context,
                       double effort_left = std::numeric_limits<double>::infinity());

// Of routing a job once, in the flow solver's steps.
double routing_effort(const TrainingJob& job);

struct FoldedStep {
  RankMap rank_map;
  Execution execution;
  bool overstated = false;  // its replicas differ, but it would take too long to tell them apart
};

// One rank for each stage of each class of pipeline replicas. `programs` must have been written over `routes`.
FoldedStep fold_step(const TrainingJob& job, const StepProgram& programs, CommunicatorRoutes& routes, Context& context);

// The share of the step spent waiting for traffic whose busiest uplink takes over `ratio` times as long as its NICs.
double share_behind_uplinks(const Execution& execution, CommunicatorRoutes& routes, double ratio);

}  // namespace flopcast::core
