#pragma once
#include <optional>
#include <string>
#include <vector>

#include "engine/study/check/logged_job.hpp"
#include "engine/study/check/step_limit.hpp"
#include "engine/study/check/step_times.hpp"

namespace flopcast::core {

// A difference between the job and the scenario, which would explain a slow step.
struct TrainingCause {
  std::string code;
  std::string text;             // a clause
  std::string confirm;          // a sentence
  bool stated = false;          // by the log, rather than inferred
  std::optional<Seconds> step;  // as predicted with it
};

struct CheckedMemory {
  bool reserved = false;  // by the allocator, rather than allocated
  Bytes measured, predicted;
};

struct CheckedRun {
  Launcher framework = Launcher::megatron;
  int line = 0;
  Training training;  // as it ran
  std::vector<LoggedDifference> differences;
  StepTimes measured;
  TrainingResult predicted;
  StepLimit limit;
  std::optional<CheckedMemory> memory;
  std::vector<TrainingCause> causes;  // of a slow run, the likeliest first

  double share() const { return limit.expected / measured.median; }
  bool slow() const { return measured.median > limit.longest(); }
  bool fast() const { return measured.median < limit.shortest(); }
  Frequency token_rate() const { return training.tokens_per_step() / measured.median; }
  double mfu() const { return predicted.step.mfu * share(); }  // by the same count of FLOPs as the prediction
};

struct TrainingCheck {
  std::vector<CheckedRun> runs;
  Findings findings;
};

// Throws InputError if the scenario's job cannot have been the one logged.
TrainingCheck study_training_check(const Resolved& resolved, const std::vector<LoggedRun>& log, Context& context);

}  // namespace flopcast::core
