#include "engine/study/check/step_limit.hpp"

#include "engine/study/check/pass_mark.hpp"

namespace flopcast::core {

StepLimit step_limit(const TrainingResult& predicted) {
  return {predicted.step.time, least_share_within(predicted.time_error)};
}

}  // namespace flopcast::core
