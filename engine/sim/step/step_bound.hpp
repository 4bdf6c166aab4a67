#pragma once
#include "engine/sim/step/step_executor.hpp"
#include "engine/sim/step/step_program.hpp"

namespace flopcast::core {

// One send along the pipeline, alone on its links.
Seconds least_send_time(const Transfer& send, const CommunicatorRoutes& routes, Communicator direction, int stage);

// A lower bound on a step, at a fidelity that gives one: its critical path, or the time for which its busiest link
// must send. Its breakdown is in proportion to that of the step's first rounds.
Execution least_execution(const StepProgram& programs, CommunicatorRoutes& routes, int micro_batches, Context& context);

}  // namespace flopcast::core
