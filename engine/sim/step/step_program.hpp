#pragma once
#include "engine/sim/network/communicator_routes.hpp"
#include "engine/sim/step/program.hpp"
#include "models/training/training_job.hpp"

namespace flopcast::core {

// On `nodes`, if there are any.
CommunicatorRoutes routes_of(const TrainingJob& job, std::uint64_t seed, Fidelity fidelity, Context& context,
                             std::vector<int> nodes = {});

// One micro batch's activations or gradients. Null without a pipeline.
const Transfer* pipeline_send(const TrainingJob& job, CommunicatorRoutes& routes, Communicator direction);
// Whether a stage waits for each of those.
bool sends_block(const TrainingJob& job);
// What every step ends with: the host's own work, and the wait for the last rank.
Seconds step_overhead_of(const TrainingJob& job);
Seconds straggle_of(const TrainingJob& job);

// Writes every stage's programs. They point into `routes`.
StepProgram step_program(const TrainingJob& job, CommunicatorRoutes& routes);

// Each of a stage's programs, with how many times it runs in a step.
void for_each_program(const StagePrograms& stage, int micro_batches,
                      const std::function<void(const Program&, double)>& visit);

// Each of a stage's transfers likewise, or only its sends along the pipeline.
using VisitTransfer = std::function<void(Communicator, const Transfer&, double)>;
void for_each_transfer(const StepProgram& programs, int stage, int micro_batches, const VisitTransfer& visit);
void for_each_send(const StepProgram& programs, int stage, int micro_batches, const VisitTransfer& visit);

// What one stage sends in a step.
std::map<std::pair<Communicator, Pattern>, Bytes> volumes_sent(const StepProgram& programs, int stage,
                                                               int micro_batches);

}  // namespace flopcast::core
