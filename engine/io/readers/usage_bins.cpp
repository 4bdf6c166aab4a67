#include "engine/io/readers/usage_bins.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/io/readers/trace_rows.hpp"
#include "models/base/numbers.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {

void join_spans(std::vector<TimeSpan>& spans, Seconds slack) {
  std::ranges::sort(spans, {}, &TimeSpan::from);
  std::vector<TimeSpan> joined_up;
  for (const TimeSpan& span : spans) {
    if (joined_up.empty() || span.from > joined_up.back().to + slack) joined_up.push_back(span);
    joined_up.back().to = std::max(joined_up.back().to, span.to);
  }
  spans = std::move(joined_up);
}

UsageBins::UsageBins(TimeSpan window, Seconds interval) : window_(window) {
  if (window.length() > most_usage_years * units::year) {
    throw InputError("", fmt::format("runs from {} to {}, and the limit is {} years. Check the files' dates.",
                                     clock_text(window.from), clock_text(window.to), most_usage_years));
  }
  const double count = std::clamp<double>(std::round(window.length() / interval), 1, most_usage_intervals);
  interval_ = window.length() / count;
  steps_.resize(static_cast<std::size_t>(count) + 2);
}

void UsageBins::add(TimeSpan span, double level) {
  for (const auto& [time, change] : {std::pair{span.from, level}, {span.to, -level}}) {
    const double place = std::clamp<double>((time - window_.from) / interval_, 0, count_of(steps_) - 2);
    const auto bin = static_cast<std::size_t>(place);
    const double before = place - std::floor(place);
    steps_[bin] += change * (1 - before);
    steps_[bin + 1] += change * before;
  }
}

std::vector<double> UsageBins::means() const {
  std::vector<double> means(steps_.size() - 2);
  std::partial_sum(steps_.begin(), steps_.end() - 2, means.begin());
  // Below this is only rounding, or a correction that outweighs what it corrects.
  std::ranges::replace_if(means, [](double mean) { return mean < 1e-6; }, 0);
  return means;
}

UsageCurve UsageBins::curve_of(const std::vector<int>& kept) const {
  UsageCurve curve{clock_text(window_.from), clock_text(window_.to), window_.length(), interval_};
  curve.times.reserve(kept.size());
  for (const int bin : kept) curve.times.push_back(bin * interval_);
  return curve;
}

}  // namespace flopcast::core
