#pragma once
#include "models/base/units.hpp"

namespace flopcast::core {

// One GPU of a pipeline stage, at the step's fullest moment.
struct MemoryUse {
  Bytes weights, gradients, optimizer, activations, logits, buffers;
  Bytes needed;  // the peak, with the allocator's slack and what the driver and the collective library hold

  bool lean = false;  // it fits only with the stack's memory-saving options

  Bytes peak() const { return weights + gradients + optimizer + activations + logits + buffers; }
};

class TrainingJob;
MemoryUse memory_of_stage(const TrainingJob& job, int stage);

}  // namespace flopcast::core
