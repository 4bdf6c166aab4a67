#include "engine/sim/fleet/usage_log.hpp"

#include <algorithm>

#include "engine/sim/fleet/node_room.hpp"

namespace flopcast::core {
namespace {

constexpr std::int64_t most_bins = 1 << 15;  // about an hour each over three years

}  // namespace

void UsageLog::advance_to(CoarseInstant time) {
  while (time.ticks > width_ * most_bins) widen();
  while (now_ < time) {
    if (now_.ticks == width_ * count_of(bins_)) bins_.emplace_back();
    const CoarseInstant until = std::min(time, CoarseInstant{width_ * count_of(bins_)});
    const auto ticks = static_cast<double>(until.ticks - now_.ticks);
    for (std::size_t use = 0; use < use_count; ++use) bins_.back()[use] += ticks * static_cast<double>(parts_[use]);
    now_ = until;
  }
}

void UsageLog::widen() {
  if (bins_.size() % 2 != 0) bins_.emplace_back();
  for (std::size_t i = 0; i < bins_.size() / 2; ++i) {
    for (std::size_t use = 0; use < use_count; ++use) bins_[i][use] = bins_[2 * i][use] + bins_[2 * i + 1][use];
  }
  bins_.resize(bins_.size() / 2);
  width_ *= 2;
}

Seconds UsageLog::gpu_time(Use use) const {
  double sum = 0;
  for (const Bin& bin : bins_) sum += bin[index_of(use)];
  return sum / parts_per_gpu * CoarseInstant{1}.since_start();
}

std::vector<double> UsageLog::means(Use use, int count) const {
  std::vector<double> means(count);
  const double stretch = static_cast<double>(now_.ticks) / count;
  for (int bin = 0; bin < count_of(bins_); ++bin) {
    const auto begin = static_cast<double>(bin * width_);
    const auto end = static_cast<double>(std::min((bin + 1) * width_, now_.ticks));
    const double gpus = bins_[bin][index_of(use)] / (end - begin) / parts_per_gpu;
    for (int i = static_cast<int>(begin / stretch); i < count && i * stretch < end; ++i) {
      means[i] += gpus * std::max(0.0, std::min(end, (i + 1) * stretch) - std::max(begin, i * stretch)) / stretch;
    }
  }
  return means;
}

}  // namespace flopcast::core
