#include "engine/study/check/step_limit.hpp"

#include <algorithm>
#include <cmath>

#include "engine/study/check/checked_test.hpp"

namespace flopcast::core {

// Held-out errors have longer tails than a normal distribution's, so they are taken as Laplace's. With one run in five
// outside the range, one in a hundred is then slower by ln 50 / ln 5 times as much.
StepLimit step_limit(const TrainingResult& predicted) {
  const double ranges = std::log(50.0) / std::log(5.0);
  return {predicted.step.time, std::min(least_healthy_share, std::pow(1 + predicted.time_error, -ranges))};
}

}  // namespace flopcast::core
