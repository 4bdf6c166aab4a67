#pragma once
#include "models/site/goodput.hpp"

namespace flopcast::core {

struct TrainingResult;

// The scenario's training job, as its interruptions see it.
FailureModel failure_model_of(const Scenario& scenario, const TrainingResult& training);

}  // namespace flopcast::core
