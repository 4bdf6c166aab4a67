#pragma once
#include <algorithm>
#include <cmath>
#include <vector>

namespace flopcast::core {

// Interpolated between the two nearest, as spreadsheets do. There must be a value.
template <class T>
T percentile_of(std::vector<T> values, double share) {
  const double position = share * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(position);
  std::nth_element(values.begin(), below, values.end());
  if (below + 1 == values.end()) return *below;
  return *below + (position - std::floor(position)) * (*std::min_element(below + 1, values.end()) - *below);
}

}  // namespace flopcast::core
