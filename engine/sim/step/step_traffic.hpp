#pragma once
#include "engine/sim/core/context.hpp"
#include "models/demand/job_traffic.hpp"
#include "models/training/training_job.hpp"

namespace flopcast::core {

// What the job sends between its nodes, and what its step loses when each kind of that is stretched. It is simulated
// alone and packed, with its own NICs, on switches that never hold it up.
JobTraffic traffic_of(const TrainingJob& job, std::uint64_t seed, Context& context);

}  // namespace flopcast::core
