#pragma once
#include "models/base/units.hpp"

// What storage means for a job: feeding its steps, and saving and restoring its state.
namespace flopcast::core {

struct Machine;
struct Storage;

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

// What one step reads.
struct Batch {
  int sequences = 0;
  double tokens = 0;
};

InputTimes input_times(const Machine& machine, const Storage& storage, int gpus, Batch batch);

struct CheckpointWrite {
  Bytes size;
  int gpus = 1;
  bool async = false;
  double loader_share = 0;  // of the storage's time, which reading the job's data takes
};

CheckpointTimes checkpoint_times(const Machine& machine, const Storage& storage, const CheckpointWrite& checkpoint);

}  // namespace flopcast::core
