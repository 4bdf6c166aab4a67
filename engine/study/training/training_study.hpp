#pragma once
#include <algorithm>
#include <vector>

#include "engine/sim/core/context.hpp"
#include "engine/sim/step/step_result.hpp"
#include "engine/study/options.hpp"
#include "models/base/finding.hpp"
#include "models/training/memory.hpp"
#include "models/training/training.hpp"

namespace flopcast::core {

struct RankedLayout {
  Layout layout;
  Seconds time;
  Bytes memory_needed;
};

struct ScalingPoint {
  int gpus = 0;
  double mfu = 0;
};

struct TrainingResult {
  Layout layout;
  StepResult step;
  MemoryUse memory;  // of the fullest GPU
  std::vector<MemoryUse> memory_by_stage;
  Bytes memory_capacity;
  double time_error = 0;                 // four predictions in five are within this share of the step time
  std::vector<RankedLayout> runners_up;  // of a search, each with other degrees of parallelism
  std::vector<ScalingPoint> scaling;     // the same layout and batch with more or less data parallelism
  Findings findings;

  bool lean() const { return std::ranges::any_of(memory_by_stage, &MemoryUse::lean); }
  bool fits() const { return memory.needed <= memory_capacity; }
};

// Searches for whatever the layout leaves open, and simulates a step. The step lasts at least `input_time`.
// Throws an InputError when no layout divides the job.
TrainingResult study_training(const Machine& machine, const Transformer& model, const Training& training,
                              std::uint64_t seed, Seconds input_time, const Options& options, Context& context);

}  // namespace flopcast::core
