#pragma once
#include "engine/sim/network/communicator_routes.hpp"
#include "engine/sim/step/program.hpp"
#include "models/training/training_job.hpp"

namespace flopcast::core {

// On `nodes`, if there are any.
CommunicatorRoutes routes_of(const TrainingJob& job, std::uint64_t seed, Fidelity fidelity, Context& context,
                             std::vector<int> nodes = {});

// Writes every stage's programs. They point into `routes`.
StepProgram step_program(const TrainingJob& job, CommunicatorRoutes& routes);

// Each of a stage's programs, with how many times it runs in a step.
void for_each_program(const StagePrograms& stage, int micro_batches,
                      const std::function<void(const Program&, double)>& visit);

// Each of a stage's transfers likewise.
void for_each_transfer(const StepProgram& programs, int stage, int micro_batches,
                       const std::function<void(Communicator, const Transfer&, double)>& visit);

// What one stage sends in a step.
std::map<std::pair<Communicator, Pattern>, Bytes> volumes_sent(const StepProgram& programs, int stage,
                                                               int micro_batches);

// No simulation of the plan can take less. It solves nothing on the fabric.
Seconds least_step_time(const StepProgram& programs, int micro_batches);

}  // namespace flopcast::core
