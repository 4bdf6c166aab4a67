#pragma once
#include <algorithm>
#include <cmath>

#include "fuzz/target.hpp"
#include "models/demand/measured_usage.hpp"

namespace flopcast::core {

inline void insist_on_curve(const UsageCurve& curve) {
  insist(!curve.times.empty() && std::ranges::is_sorted(curve.times) && curve.interval > Seconds{});
  insist(curve.covered() <= 1.000001 * curve.span && curve.unread_share >= 0 && curve.unread_share <= 1);
  for (const ModelUsage& model : curve.models) {
    insist(model.in_use.size() == curve.times.size());
    for (const double gpus : model.in_use)
      insist(std::isfinite(gpus) && gpus >= 0 && (!curve.gpus || gpus < *curve.gpus + 1));
    for (const auto& power : {model.busy_power, model.idle_power}) insist(!power || std::isfinite(power->base()));
  }
}

}  // namespace flopcast::core
