#include "models/training/pipeline_order.hpp"

namespace flopcast::core {

PipelineOrder::PipelineOrder(PipelineSchedule schedule, int stages, int chunks, int micro_batches, int stage)
    : chunks_(chunks), passes_(std::int64_t{micro_batches} * chunks) {
  const int rounds = std::max(1, micro_batches / stages), later_stages = stages - 1 - stage;
  round_size_ = micro_batches / rounds;
  long_rounds_ = micro_batches % rounds;
  const int interleaved = 2 * later_stages + (chunks - 1) * ceil_div(micro_batches, rounds);
  warm_up_ = schedule == PipelineSchedule::gpipe
                 ? passes_
                 : std::min<std::int64_t>(passes_, chunks == 1 ? later_stages : interleaved);
}

Visit PipelineOrder::at(std::int64_t index) const {
  if (index < warm_up_) return nth(Pass::forward, index);
  const std::int64_t steady = index - warm_up_;
  if (steady >= 2 * (passes_ - warm_up_)) return nth(Pass::backward, index - passes_);
  return steady % 2 == 0 ? nth(Pass::forward, warm_up_ + steady / 2) : nth(Pass::backward, steady / 2);
}

Visit PipelineOrder::nth(Pass pass, std::int64_t index) const {
  const std::int64_t in_long_rounds = std::int64_t{long_rounds_} * (round_size_ + 1);
  const bool is_long = index < in_long_rounds * chunks_;
  const std::int64_t size = round_size_ + (is_long ? 1 : 0), before = is_long ? 0 : in_long_rounds;
  index -= before * chunks_;
  const auto chunk = static_cast<int>(index / size % chunks_);
  return {pass, static_cast<int>(before + index / (size * chunks_) * size + index % size),
          pass == Pass::forward ? chunk : chunks_ - 1 - chunk};
}

}  // namespace flopcast::core
