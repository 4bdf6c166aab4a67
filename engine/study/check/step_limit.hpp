#pragma once
#include "engine/study/training/training_study.hpp"

namespace flopcast::core {

// The pass mark for a training job's median step.
struct StepLimit {
  Seconds expected;
  double least_share = 0;  // of the expected speed: it allows for the model's error, and for healthy clusters' spread

  Seconds longest() const { return expected / least_share; }
  Seconds shortest() const { return expected * least_share; }  // that the scenario explains
};

StepLimit step_limit(const TrainingResult& predicted);

}  // namespace flopcast::core
