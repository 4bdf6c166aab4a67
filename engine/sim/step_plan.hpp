#pragma once
#include "engine/sim/wiring.hpp"

namespace flopcast::core {

// Writes every stage's programs. The plan points into `wiring`.
StepPlan plan_step(const Job& job, Wiring& wiring);

// What one stage sends in a step.
std::map<std::pair<Communicator, Pattern>, Bytes> volumes_sent(const StepPlan& plan, int stage, int micro_batches);

// No simulation of the plan can take less. It solves nothing on the fabric.
Seconds least_step_time(const StepPlan& plan, int micro_batches);

}  // namespace flopcast::core
