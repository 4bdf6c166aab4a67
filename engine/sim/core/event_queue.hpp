#pragma once
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "models/base/units.hpp"

namespace flopcast::core {

// A moment, in whole ticks. Picoseconds last 106 days in 64 bits, so the longer simulations tick more coarsely.
template <std::int64_t TicksPerSecond>
struct Instant {
  std::int64_t ticks = 0;

  static constexpr Instant never() { return {std::int64_t{1} << 62}; }
  // Saturates at `never`.
  Instant after(Seconds delay) const {
    const double more = std::ceil(delay / units::second * static_cast<double>(TicksPerSecond) - 1e-3);
    return more < static_cast<double>(never().ticks - ticks) ? Instant{ticks + static_cast<std::int64_t>(more)}
                                                             : never();
  }
  constexpr Seconds operator-(Instant earlier) const {
    return static_cast<double>(ticks - earlier.ticks) / static_cast<double>(TicksPerSecond) * units::second;
  }
  constexpr Seconds since_start() const { return *this - Instant{}; }
  constexpr auto operator<=>(const Instant&) const = default;
};
using FineInstant = Instant<1'000'000'000'000>;
using CoarseInstant = Instant<1'000>;

// The event kernel: plain values in order of time, and of scheduling within a tick. Its storage is reused, so nothing
// is allocated for an event. To cancel one, give it a generation and ignore it when it comes.
template <class Time, class Event>
class EventQueue {
 public:
  Time now() const { return now_; }
  bool empty() const { return heap_.empty(); }
  Time next_time() const { return empty() ? Time::never() : heap_.front().time; }

  void schedule(Time time, const Event& event) {
    heap_.push_back({std::max(time, now_), sequence_++, event});
    std::push_heap(heap_.begin(), heap_.end());
  }
  void schedule_in(Seconds delay, const Event& event) { schedule(now_.after(delay), event); }

  // Moves the clock to the earliest event and returns it.
  Event pop() {
    std::pop_heap(heap_.begin(), heap_.end());
    const Entry entry = heap_.back();
    heap_.pop_back();
    now_ = entry.time;
    return entry.event;
  }
  // For a clock shared with something else. Never past `next_time`.
  void advance_to(Time time) { now_ = std::max(now_, time); }

  void reset() {
    heap_.clear();
    now_ = {};
    sequence_ = 0;
  }

 private:
  struct Entry {
    Time time;
    std::uint64_t sequence;
    Event event;
    // Reversed, since the standard heap keeps the greatest on top.
    bool operator<(const Entry& o) const { return time != o.time ? time > o.time : sequence > o.sequence; }
  };

  std::vector<Entry> heap_;
  Time now_;
  std::uint64_t sequence_ = 0;
};

}  // namespace flopcast::core
