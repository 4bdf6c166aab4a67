#pragma once
#include <vector>

#include "engine/study/fleet/fleet_input.hpp"
#include "engine/study/run/run_study.hpp"

namespace flopcast::core {

// How fast a pool does the fleet's work, by the step and run simulations.

RunAsJob run_as_job(int gpus, const TrainingResult& training, const RunResult& run);

// A job of one of the demand's classes, which names a model.
RunAsJob run_as_job(const FleetInput& input, const JobClass& job_class, int gpus, Context& context);
// The same on `least_gpus`, doubled until it can run. If it never can, on the first number that suits its layout.
RunAsJob smallest_job(const FleetInput& input, const JobClass& job_class, int least_gpus, Context& context);
// One for each of the class's sizes.
std::vector<RunAsJob> class_jobs(const FleetInput& input, const JobClass& job_class, Context& context);

// Nothing for a job that was simulated scattered or beside neighbours, or that fits a node, or on a fabric that cannot
// hold it up.
JobTraffic job_traffic(const Machine& machine, const Transformer& model, const Training& training, const Layout& layout,
                       std::uint64_t seed, Context& context);

// Of each pool's GPUs at the reference job, over the first's.
std::vector<double> pool_speeds(const FleetInput& input, Context& context);

// What a duration measured on that GPU, under that cap, is multiplied by on the pool's. 1 for none.
double time_factor(const FleetInput& input, const std::optional<Gpu>& measured_on, std::optional<Watts> cap,
                   Context& context);

// The reference job on one node of the pool's GPUs. It stands for work that names no model.
inline constexpr int reference_gpus = 8;
Performance reference_performance(const FleetInput& input, Context& context);

}  // namespace flopcast::core
