#pragma once
#include <optional>

#include "engine/sim/context.hpp"
#include "engine/study/options.hpp"
#include "models/base/finding.hpp"
#include "models/base/units.hpp"

namespace flopcast::core {

struct Scenario;
struct Report;

struct RunResult {
  Seconds p10, p50, p90;  // time to train; a run that can make no progress has none, and says so
  bool finishes = true;
  double goodput = 1;
  Findings findings;
};

// The least time in which storage and the hosts can feed one step.
Seconds input_time_per_step(const Scenario& scenario);
// Needs the report's training.
RunResult study_run(const Scenario& scenario, const Report& report, const Options& options, Context& context);

}  // namespace flopcast::core
