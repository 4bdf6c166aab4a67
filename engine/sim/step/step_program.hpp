#pragma once
#include "engine/sim/step/step_network.hpp"

namespace flopcast::core {

// Writes every stage's programs. The plan points into `wiring`.
StepProgram step_program(const TrainingJob& job, StepNetwork& network);

// Each of a stage's programs, with how many times it runs in a step.
void for_each_program(const StagePrograms& stage, int micro_batches,
                      const std::function<void(const Program&, double)>& visit);

// What one stage sends in a step.
std::map<std::pair<Communicator, Pattern>, Bytes> volumes_sent(const StepProgram& programs, int stage,
                                                               int micro_batches);

// No simulation of the plan can take less. It solves nothing on the fabric.
Seconds least_step_time(const StepProgram& programs, int micro_batches);

}  // namespace flopcast::core
