#pragma once
#include "models/serving/serving.hpp"

namespace flopcast::core {

enum class RolloutMode { alternating, overlapping };
constexpr auto names_of(RolloutMode) { return names("alternating", "overlapping"); }

// A job that trains on responses that its own model generates. `record` explains each field.
struct ReinforcementLearning {
  RolloutMode mode = RolloutMode::alternating;
  int rollouts = 1024;
  int scoring_passes = 2;
  double rollout_gpu_share = 0.5;
  Serving serving;

  double tokens_per_iteration() const { return 1.0 * rollouts * (serving.input_tokens + serving.output_tokens); }

  static const Record& record();
  void finish(Reading& reading);
  auto operator<=>(const ReinforcementLearning&) const = default;
};

}  // namespace flopcast::core
