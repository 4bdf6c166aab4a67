#pragma once
#include <optional>
#include <vector>

#include "models/training/logged_run.hpp"
#include "models/training/training.hpp"

namespace flopcast::core {

// A pause is a stall for which the log names a checkpoint or an evaluation.
enum class StepPhase { warm_up, steady, pause, stall };
constexpr auto names_of(StepPhase) { return names("warm_up", "steady", "checkpoint_or_evaluation", "stall"); }

struct TimedStep {
  int step = 0;
  int steps = 1;  // that its line stands for
  Seconds time;   // their mean
  StepPhase phase = StepPhase::steady;
};

struct StepTimes {
  std::vector<TimedStep> lines;
  Seconds median, p10, p90;  // of the steady lines
  std::optional<FlopRate> gpu_flop_rate;
  int launches = 1;
  std::optional<int> slow_since;  // the step from which every line is a stall, if many are

  int count(StepPhase phase) const;
  Seconds lost_to(StepPhase phase) const;       // beyond the median
  double share_lost_to(StepPhase phase) const;  // of the time after warm-up
};

// `training` is the job as it ran, whose tokens turn a rate into a time.
StepTimes step_times(const LoggedRun& run, const Training& training);

}  // namespace flopcast::core
