#pragma once
#include <optional>

#include "engine/sim/core/context.hpp"
#include "models/demand/fleet_load.hpp"
#include "models/scenario/scenario.hpp"

// How fast the cluster does the fleet's work, by the step and run simulations.
namespace flopcast::core {

struct Report;

// One training run as a job.
struct RunAsJob {
  Seconds duration;    // failures, checkpoints and restarts included
  SimulatedPace pace;  // its MFU is over all the GPUs that it holds
  bool workable = true;
};

// The scenario's own run. Needs the report's training and run.
RunAsJob run_as_job(const Scenario& scenario, const Report& report);
// A job of a class that names a model, trained with the scenario's stack, precision and sequence length.
RunAsJob run_as_job(const Scenario& scenario, const JobClass& job_class, int gpus, Context& context);

// What a duration measured on that GPU, under that cap, is multiplied by on the cluster's. 1 for none.
double time_factor(const Scenario& scenario, const std::optional<Gpu>& measured_on, std::optional<Watts> cap,
                   Context& context);
// Of the reference model, on the cluster's GPU.
double reference_mfu(const Scenario& scenario, Context& context);

}  // namespace flopcast::core
