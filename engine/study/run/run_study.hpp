#pragma once
#include <memory>
#include <optional>

#include "engine/sim/core/context.hpp"
#include "engine/study/options.hpp"
#include "engine/study/training/training_study.hpp"
#include "models/base/finding.hpp"
#include "models/base/units.hpp"
#include "models/site/goodput.hpp"
#include "models/site/storage.hpp"

namespace flopcast::core {

struct RunDetail;

struct RunInput {
  const TrainingInput& job;
  const TrainingResult& training;
  const Storage& storage;
  Reliability reliability;
  std::optional<Seconds> deadline;
  double confidence = 0.9;
};

struct RunResult {
  // The time to train, with failures and the step's error. A run that can make no progress has none, and says so.
  Seconds p10, p50, p90;
  Seconds planned;  // at the plan's confidence
  bool finishes = true;
  double goodput = 1;
  Findings findings;
  Seconds mean;  // if the step time holds
  // On nodes that are never preempted. Only spot has preemptions, so the fleet and the other options use these.
  Seconds steady_p50;
  double steady_goodput = 1;
  std::optional<Finding> unpriced_spares;  // one of the findings, which a plan repeats
  std::shared_ptr<const RunDetail> detail;
};

// What storage and the hosts need to feed one step.
InputTimes input_times(const Machine& machine, const Storage& storage, const Training& training);

RunResult study_run(const RunInput& input, const Options& options, Context& context);

}  // namespace flopcast::core
