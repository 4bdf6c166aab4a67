#pragma once
#include "engine/sim/core/context.hpp"
#include "engine/study/fleet/fleet_input.hpp"

namespace flopcast::core {

// Of a job's GPUs. Throws InputError if that leaves none to generate.
int training_gpus_of(const ReinforcementLearning& rl, int gpus);

// A job of a class that has `rl`, given how it would train on all of its tokens if they were at hand.
RunAsJob rl_job(const FleetInput& input, const JobClass& job_class, int gpus, RunAsJob training, Context& context);

}  // namespace flopcast::core
