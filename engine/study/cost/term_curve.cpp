#include "engine/study/cost/term_curve.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace flopcast::core {

std::vector<double> term_curve(std::span<const double> history, double terms) {
  constexpr std::size_t points = 500;
  const auto length = std::max<std::size_t>(1, std::lround(static_cast<double>(history.size()) / std::max(1.0, terms)));
  std::vector<double> curve(points);
  for (std::size_t first = 0; first < history.size(); first += length) {
    const auto own = history.subspan(first, std::min(length, history.size() - first));
    std::vector<double> moments(own.begin(), own.end());
    std::ranges::sort(moments, std::greater{});
    // Each term counts by its GPU time.
    for (std::size_t point = 0; point < points; ++point)
      curve[point] += moments[(2 * point + 1) * moments.size() / (2 * points)] * static_cast<double>(moments.size());
  }
  return curve;
}

}  // namespace flopcast::core
