#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "models/base/bill.hpp"

namespace flopcast::core {

// Of a standard normal distribution: four draws in five are within this of its mean.
inline constexpr double four_in_five = 1.2816;

// The standard deviation of the logarithm, for a figure that is within a factor of 1 + `range` four times in five.
inline double sigma_of_range(double range) { return std::log1p(range) / four_in_five; }

// One thing that a figure may have wrong. Figures that name the same cause are wrong together, so it cancels between
// them.
struct Error {
  enum class Kind { time, price } kind = Kind::time;
  std::string cause;
  std::string remedy;  // "a quote for the B200"
  double sigma = 0;    // the standard deviation that it gives the figure's logarithm
};

using Errors = std::vector<Error>;

inline constexpr int error_draw_count = 2000;

// What the figure is multiplied by in each seeded draw. A cause's draws depend on its name alone, and come in opposite
// pairs.
std::vector<double> error_factors(const Errors& errors, std::uint64_t seed);

// Of a cost of which `estimated_share` rests on the bill's estimated prices.
Errors price_errors(const Bill& bill, double estimated_share);

// In the ratio of two figures.
Errors errors_between(const Errors& one, const Errors& other);

// The share by which errors of this kind move a figure, or less, in four draws of five.
double range_of(const Errors& errors, Error::Kind kind);

}  // namespace flopcast::core
