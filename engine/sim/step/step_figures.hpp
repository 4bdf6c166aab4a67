#pragma once
#include "engine/sim/step/step_executor.hpp"

namespace flopcast::core {

// MFU, power and the breakdown of an executed step, which lasts at least `input_time`.
StepResult step_figures(const Job& job, const StepPlan& plan, const Execution& execution, Seconds input_time);

}  // namespace flopcast::core
