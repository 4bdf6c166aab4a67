#pragma once
#include <optional>

#include "models/site/checkpoint.hpp"
#include "models/site/reliability.hpp"

// What a long run keeps of its time, in closed form. The run simulation adds the spread and the ends.
namespace flopcast::core {

// A job as its interruptions see it.
struct FailureModel {
  Reliability reliability;
  int nodes = 1;
  std::optional<int> spares;  // none: a replacement is always at hand
  CheckpointTimes checkpoint;

  Frequency failure_rate() const { return nodes * reliability.node_failure_rate(); }
  Frequency preemption_rate() const { return nodes * reliability.preemptions_per_node_hour.value_or(0) / units::hour; }
  Frequency interruption_rate() const { return failure_rate() + preemption_rate(); }
  Seconds recovery() const { return reliability.restart + checkpoint.restore; }
  bool saves_on_notice() const { return checkpoint.save() <= reliability.preemption_notice; }
};

// With `interval` of training between checkpoints. For blocking checkpoints and failures alone, this is Daly's formula.
double expected_goodput(const FailureModel& job, Seconds interval);
// A save cannot start before the last has ended, which raises `shortest`.
Seconds best_interval(const FailureModel& job, Seconds shortest, Seconds longest);

// The share of time for which the job waits on a repair.
double waiting_share(const FailureModel& job, int spares);
// The count at which work costs least, if a spare costs what a working node does.
int paying_spares(const FailureModel& job);

}  // namespace flopcast::core
