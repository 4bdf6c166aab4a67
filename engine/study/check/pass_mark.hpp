#pragma once
#include <algorithm>
#include <cmath>

#include "engine/study/uncertainty.hpp"

namespace flopcast::core {

// The share of its predicted speed below which a healthy system falls once in a hundred tests, where four predictions
// in five are within `range`.
inline double least_share_within(double range) {
  constexpr double one_in_a_hundred = 2.3263;  // of a standard normal distribution, on one side
  constexpr double least_range = 0.05;         // between two runs of one test
  return std::exp(-one_in_a_hundred * sigma_of_range(std::max(range, least_range)));
}

}  // namespace flopcast::core
