#pragma once
#include <string>

#include "engine/sim/step/step_result.hpp"

namespace flopcast::core {

// The step's timeline in the Trace Event Format, which Perfetto opens: a process a stage, and a thread a stream.
std::string chrome_trace(const StepResult& step);

}  // namespace flopcast::core
