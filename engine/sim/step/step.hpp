#pragma once
#include "engine/sim/network/communicator_routes.hpp"
#include "engine/sim/step/step_result.hpp"
#include "models/training/training_job.hpp"

namespace flopcast::core {

struct StepOptions {
  bool exact = false;
  bool timeline = false;
  Seconds input_time;     // the least that a step can last
  bool unrouted = false;  // only the lower bound that even link loads give
};

// One training step. Throws Partitioned, and InputError if an exact simulation would be too large.
StepResult simulate_step(const TrainingJob& job, std::uint64_t seed, const StepOptions& options, Context& context);

// For each link, how long it spends sending in one step.
std::vector<Seconds> link_busy_times(const TrainingJob& job, std::uint64_t seed, Context& context);

struct StepEstimate {
  Seconds time;
  double effort = 0;  // in the flow solver's steps
};
// The step's time in the first draw, with all its replicas in one class, for searches.
StepEstimate estimate_step(const TrainingJob& job, std::uint64_t seed, Context& context);

// A lower bound on that time, at a fidelity that gives one.
StepEstimate least_step_time(const TrainingJob& job, Fidelity fidelity, std::uint64_t seed, Context& context);

}  // namespace flopcast::core
