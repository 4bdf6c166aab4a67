#include "engine/study/check/curve_shape.hpp"

#include <algorithm>
#include <vector>

namespace flopcast::core {
namespace {

constexpr Bytes large_size = 256 * units::mib;
// No published curve gives up this much of a rate that it has reached at a smaller size.
constexpr double collapsed_share = 0.6;

Bandwidth rate_of(const CheckedPoint& point) { return point.size / point.measured; }

}  // namespace

bool shows_bandwidth(Curve curve) { return curve.back().size >= large_size / 8; }

Curve large_sizes(Curve curve) {
  const Bytes from = std::min(large_size, curve.back().size / 4);
  return {std::ranges::find_if(curve, [&](const CheckedPoint& point) { return point.size >= from; }), curve.end()};
}

double share_of(Curve curve) {
  std::vector<double> shares;
  for (const CheckedPoint& point : large_sizes(curve)) shares.push_back(point.share());
  std::ranges::sort(shares);
  return shares[shares.size() / 2];
}

std::optional<Collapse> collapse_in(Curve curve) {
  const CheckedPoint& peak = *std::ranges::max_element(curve, {}, rate_of);
  auto first = curve.end();
  while (first[-1].size > peak.size && rate_of(first[-1]) < collapsed_share * rate_of(peak)) --first;
  if (first == curve.end() || !shows_bandwidth(curve)) return std::nullopt;
  return Collapse{peak, {first, curve.end()}};
}

std::optional<CheckedPoint> dip_in(Curve curve) {
  const Curve large = large_sizes(curve);
  for (std::size_t i = 1; i + 1 < large.size(); ++i) {
    if (rate_of(large[i]) < collapsed_share * std::min(rate_of(large.front()), rate_of(large.back()))) return large[i];
  }
  return std::nullopt;
}

std::optional<Seconds> fixed_delay_in(Curve curve) {
  const CheckedPoint &first = large_sizes(curve).front(), &last = curve.back();
  const Seconds added = last.measured - first.measured, delay = first.measured - first.predicted;
  if (last.size < 2 * first.size || added <= Seconds{} || delay <= Seconds{}) return std::nullopt;
  if ((last.predicted - first.predicted) / added < least_healthy_share) return std::nullopt;
  return delay;
}

}  // namespace flopcast::core
