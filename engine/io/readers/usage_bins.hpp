#pragma once
#include <algorithm>
#include <optional>
#include <vector>

#include "models/demand/measured_usage.hpp"

namespace flopcast::core {

inline constexpr int most_usage_intervals = 100'000, most_usage_years = 10;

// On the files' own clock.
struct TimeSpan {
  Seconds from, to;

  Seconds length() const { return to - from; }
  // The shortest span that holds both.
  TimeSpan with(const std::optional<TimeSpan>& other) const {
    return other ? TimeSpan{std::min(from, other->from), std::max(to, other->to)} : *this;
  }
};

// Whether a time is from 1970 to 2200.
constexpr bool is_usage_time(Seconds time) { return time >= Seconds{} && time < 230 * units::year; }

// Sorts the spans, and joins those that overlap or lie at most `slack` apart.
void join_spans(std::vector<TimeSpan>& spans, Seconds slack = {});

// The mean of a level, such as GPUs in use, in equal intervals of a window.
class UsageBins {
 public:
  // The intervals are as near to `interval` as the window and the limit on their number allow. Throws InputError for a
  // window that is too long.
  UsageBins(TimeSpan window, Seconds interval);

  // What lies outside the window is dropped.
  void add(TimeSpan span, double level = 1);
  std::vector<double> means() const;
  // With the window, and the times of these intervals.
  UsageCurve curve_of(const std::vector<int>& kept) const;

 private:
  TimeSpan window_;
  Seconds interval_;
  std::vector<double> steps_;  // each mean less the one before, so that a span of any length takes four additions
};

}  // namespace flopcast::core
