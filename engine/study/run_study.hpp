#pragma once
#include <memory>
#include <optional>

#include "engine/sim/context.hpp"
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
  double preemption_slowdown = 1;  // the times above over those on nodes that are never preempted
  std::shared_ptr<const RunDetail> detail;
};

// The least time in which storage and the hosts can feed one step.
Seconds input_time_per_step(const Scenario& scenario);
// Needs the report's training.
RunResult study_run(const Scenario& scenario, const Report& report, const Options& options, Context& context);

// The work that an hour on spot instances keeps, over that of an hour that is never preempted. It is all but zero for
// a large job. Without a model, jobs take one node each. Needs the report's training if there is a model.
double spot_goodput(const Scenario& scenario, const Report& report);

}  // namespace flopcast::core
