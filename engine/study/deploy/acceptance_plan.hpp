#pragma once
#include <optional>
#include <string>
#include <vector>

#include "engine/sim/core/context.hpp"
#include "engine/study/training/training_study.hpp"

namespace flopcast::core {

struct Resolved;

// The file in which the order describes the pool and its reference job, for `check`.
inline constexpr const char* reference_scenario_file = "reference.json";

struct PassMark {
  double expected = 0, limit = 0;  // in `unit`
  std::string unit;
  bool at_most = false;
};

struct AcceptanceStep {
  std::string title, how;
  std::vector<std::string> commands;
  std::optional<PassMark> mark;
};

struct AcceptancePlan {
  std::vector<AcceptanceStep> steps;       // each rests on those before it
  std::optional<TrainingResult> training;  // of the last step, unless the reference job does not fit
};

// For a scenario with one pool and a job.
AcceptancePlan acceptance_plan(const Resolved& reference, Context& context);

}  // namespace flopcast::core
