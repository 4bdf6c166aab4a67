#pragma once
#include <array>
#include <cstdint>
#include <vector>

#include "engine/sim/core/event_queue.hpp"
#include "models/base/choice.hpp"

namespace flopcast::core {

// What GPUs are doing, or are wanted for.
enum class Use {
  jobs,
  services,
  cloud,
  failed,
  maintenance,
  stranded,  // idle, though a job waits that could use them
  waiting,   // asked for by jobs in the queue
  unserved,  // wanted by services, and not to be had
};
inline constexpr std::size_t use_count = static_cast<std::size_t>(Use::unserved) + 1;

// GPUs in each use over time. Its bins double in width as time goes on, so it stays small however long that is.
class UsageLog {
 public:
  void change(Use use, std::int64_t parts) { parts_[index_of(use)] += parts; }
  void set(Use use, std::int64_t parts) { parts_[index_of(use)] = parts; }
  void advance_to(CoarseInstant time);

  std::int64_t parts(Use use) const { return parts_[index_of(use)]; }
  Seconds span() const { return now_.since_start(); }
  Seconds gpu_time(Use use) const;
  // Mean GPUs in each of `count` equal stretches of the span.
  std::vector<double> means(Use use, int count) const;

 private:
  using Bin = std::array<double, use_count>;  // parts times ticks
  void widen();

  std::array<std::int64_t, use_count> parts_{};
  CoarseInstant now_;
  std::int64_t width_ = 1000;
  std::vector<Bin> bins_;
};

}  // namespace flopcast::core
