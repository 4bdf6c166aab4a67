#pragma once

#include "models/demand/demand.hpp"
#include "models/demand/fleet_load.hpp"
#include "models/schema/library.hpp"
#include "models/site/reliability.hpp"
#include "models/site/storage.hpp"
#include "models/training/training.hpp"

namespace flopcast::core {

// Of one iteration of reinforcement learning.
struct RlIteration {
  Seconds rollouts, training, weight_sync;
  Seconds time;
};

// One training run as a job.
struct RunAsJob {
  int gpus = 0;
  Seconds duration;    // failures, checkpoints and restarts included
  SimulatedPace pace;  // its MFU is over all the GPUs that it holds
  bool workable = true;
  Layout layout;
  Bytes memory_needed;  // on the fullest GPU
  JobTraffic traffic;   // empty where no placement or neighbour can slow it
  std::optional<RlIteration> rl;
};

// What the scenario's own service takes of the pool.
struct ServiceUse {
  int gpus_held = 0;  // in whole nodes, for its peak
  double mean_gpus = 0;
  std::vector<double> gpus_by_slice;  // at equally likely moments, busiest first; empty for a flat load
};

struct FleetInput {
  const Demand& demand;
  const Machine& pool;  // the first, or the one whose speed is asked for
  const Storage& storage;
  const Reliability& reliability;
  const Training& training;  // for job classes that name a model, and have no training of their own
  const Library& library;    // for the reference job's defaults
  Seconds horizon;
  std::uint64_t seed = 1;
  std::optional<RunAsJob> run;  // the scenario's own, if it finishes
  std::optional<ServiceUse> service;
  Pools pools;
  const Transformer* model = nullptr;  // of the run

  FleetInput on(const Machine& other) const {
    return {demand, other, storage, reliability, training, library, horizon, seed};
  }
  bool has_pools() const { return pools.size() > 1 || pools.front()->dated(); }
};

}  // namespace flopcast::core
