#pragma once
#include "engine/sim/step/step_executor.hpp"

namespace flopcast::core {

// MFU, power and the breakdown of an executed step, which lasts at least `input_time`.
StepResult step_figures(const TrainingJob& job, const StepProgram& programs, const Execution& execution,
                        Seconds input_time);

}  // namespace flopcast::core
