#pragma once
#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

namespace flopcast::core {

// Interpolated between the two nearest, as spreadsheets do. There must be a value. It reorders them.
template <class T>
T percentile_in_place(std::vector<T>& values, double share) {
  const double position = share * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(position);
  std::nth_element(values.begin(), below, values.end());
  if (below + 1 == values.end()) return *below;
  return *below + (position - std::floor(position)) * (*std::min_element(below + 1, values.end()) - *below);
}

template <class T>
T percentile_of(std::vector<T> values, double share) {
  return percentile_in_place(values, share);
}

// Where a draw of rank `index` (from 0) among `count` falls, in standard deviations. The tails are logistic.
inline double quantile_of_rank(int index, int count) {
  return std::log((index + 0.5) / (count - index - 0.5)) * std::numbers::sqrt3 / std::numbers::pi;
}

}  // namespace flopcast::core
