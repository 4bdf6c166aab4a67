#pragma once
#include <optional>
#include <span>

#include "engine/study/check/checked_test.hpp"

// What a test's curve shows. Points come by size, and there must be one.
namespace flopcast::core {

using Curve = std::span<const CheckedPoint>;

bool shows_bandwidth(Curve curve);
// From 256 MiB, or the last two doublings of a shorter test.
Curve large_sizes(Curve curve);
// Measured over predicted speed: the median at large sizes.
double share_of(Curve curve);

// Bandwidth that falls after a peak, and stays down.
struct Collapse {
  CheckedPoint peak;
  Curve after;
};
std::optional<Collapse> collapse_in(Curve curve);
// A large size that is far slower than a smaller and a larger one.
std::optional<CheckedPoint> dip_in(Curve curve);
// What each call takes beyond its prediction, if every added byte moves at the healthy rate.
std::optional<Seconds> fixed_delay_in(Curve curve);

}  // namespace flopcast::core
