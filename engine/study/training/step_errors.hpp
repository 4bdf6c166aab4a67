#pragma once

#include "engine/study/training/training_study.hpp"

namespace flopcast::core {

// Shares out a step's error among its causes. `stack_range` is that of the stack's held-out runs, and `gpu_range` the
// same widened for a GPU or a scale that few have measured.
Errors step_errors(const Machine& machine, const Training& training, const StepResult& step, double stack_range,
                   double gpu_range);

}  // namespace flopcast::core
