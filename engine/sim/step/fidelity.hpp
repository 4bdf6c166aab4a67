#pragma once
#include "engine/sim/network/communicator_routes.hpp"
#include "models/training/training_job.hpp"

namespace flopcast::core {

// Where some groups are slower than others, a stage's ranks drift apart, and moving them in step is several percent
// too slow. Small jobs on such fabrics can afford to keep their ranks apart.
Fidelity default_fidelity(const TrainingJob& job, std::uint64_t seed, Context& context);

// Throws an InputError.
void refuse_if_too_large_for_exact(const TrainingJob& job);

}  // namespace flopcast::core
