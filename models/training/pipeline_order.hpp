#pragma once
#include <algorithm>
#include <cstdint>

#include "models/llm/kernels.hpp"
#include "models/training/training.hpp"

namespace flopcast::core {

struct Visit {
  Pass pass = Pass::forward;
  int micro_batch = 0, chunk = 0;
};

// The order in which one stage runs its passes: GPipe, 1F1B, or Megatron's interleaved 1F1B.
class PipelineOrder {
 public:
  PipelineOrder(PipelineSchedule schedule, int stages, int chunks, int micro_batches, int stage);

  std::int64_t size() const { return 2 * passes_; }
  Visit at(std::int64_t index) const;
  // Forward passes whose activations the stage holds at its fullest.
  std::int64_t most_in_flight() const { return std::min(passes_, warm_up_ + 1); }

 private:
  Visit nth(Pass pass, std::int64_t index) const;

  int chunks_;
  // Micro batches go through the chunks in rounds of about one for each stage. The first `long_rounds_` have one more.
  int round_size_, long_rounds_;
  std::int64_t passes_, warm_up_;
};

}  // namespace flopcast::core
