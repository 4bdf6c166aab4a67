#pragma once
#include <memory>
#include <optional>

#include "engine/sim/core/context.hpp"
#include "engine/study/options.hpp"
#include "models/base/finding.hpp"
#include "models/base/units.hpp"

namespace flopcast::core {

struct Scenario;
struct Report;
struct RunDetail;

struct RunResult {
  Seconds p10, p50, p90;  // time to train; a run that can make no progress has none, and says so
  bool finishes = true;
  double goodput = 1;
  Findings findings;
  Seconds mean;
  // On nodes that are never preempted. Only spot has preemptions, so the fleet and the other options use these.
  Seconds steady_p50;
  double steady_goodput = 1;
  std::shared_ptr<const RunDetail> detail;
};

// The least time in which storage and the hosts can feed one step.
Seconds input_time_per_step(const Scenario& scenario);
// Needs the report's training.
RunResult study_run(const Scenario& scenario, const Report& report, const Options& options, Context& context);

}  // namespace flopcast::core
