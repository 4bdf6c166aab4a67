#pragma once
#include "models/base/units.hpp"

// What storage means for a job: feeding its steps, and saving and restoring its state.
namespace flopcast::core {

struct Scenario;

struct CheckpointTimes {
  Seconds stall;    // training stands still
  Seconds lag;      // from then until the checkpoint would survive a failure
  Seconds restore;  // reading it back

  Seconds save() const { return stall + lag; }
};

// The least time that each part of the input path needs for one step.
struct InputTimes {
  Seconds bandwidth, latency, host;

  Seconds longest() const;
};

// Zero without a model.
Bytes checkpoint_size(const Scenario& scenario);
InputTimes input_times(const Scenario& scenario);
// For a job on `gpus` GPUs whose data loading takes `loader_share` of the storage's time.
CheckpointTimes checkpoint_times(const Scenario& scenario, Bytes size, int gpus, double loader_share);

}  // namespace flopcast::core
