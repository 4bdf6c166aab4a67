#pragma once
#include <algorithm>
#include <vector>

#include "engine/sim/core/context.hpp"
#include "engine/sim/step/step_result.hpp"
#include "engine/study/options.hpp"
#include "engine/study/performance.hpp"
#include "models/base/finding.hpp"
#include "models/training/memory.hpp"
#include "models/training/training.hpp"

namespace flopcast::core {

struct TrainingWorkload {
  Transformer model;
  Training training;
  Seconds input_time;  // that storage and the hosts need to feed one step
};

struct TrainingInput {
  Machine machine;
  TrainingWorkload work;
  std::uint64_t seed = 1;
};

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
  Errors errors;                         // that range, by cause
  int idle_gpus = 0;                     // of the job's
  std::optional<double> search_left;     // the share that a layout might gain, where the search stopped early
  std::vector<RankedLayout> runners_up;  // of a search, each with other degrees of parallelism
  std::vector<ScalingPoint> scaling;     // the same layout and batch with more or less data parallelism
  std::vector<double> link_loads;        // as in `Performance`
  Findings findings;

  bool lean() const { return std::ranges::any_of(memory_by_stage, &MemoryUse::lean); }
  bool fits() const { return memory.needed <= memory_capacity; }
  Performance performance() const {
    return {step.tokens_per_second, step.mfu, step.gpu_power, memory.needed, memory_capacity, link_loads, errors};
  }
};

// Searches for whatever the layout leaves open, and simulates a step. Throws an InputError when no layout divides the
// job.
TrainingResult study_training(const TrainingInput& input, const Options& options, Context& context);

}  // namespace flopcast::core
