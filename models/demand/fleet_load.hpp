#pragma once
#include <optional>
#include <string>
#include <vector>

#include "models/demand/demand.hpp"
#include "models/demand/fleet_job.hpp"

namespace flopcast::core {

// Of a simulated run, whose duration already holds its failures, checkpoints and restarts.
struct SimulatedPace {
  double goodput = 1, mfu = 0;
};

// What some jobs have in common.
struct JobKind {
  int team = 0;
  bool preemptible = true, may_burst = true;
  std::optional<SimulatedPace> pace;
};

struct ServiceLoad {
  DiurnalProfile profile;
  double peak_gpus = 0;
  int team = 0;
};

// All that a cluster is asked to do, in its own GPUs and at their speed.
struct FleetLoad {
  std::vector<FleetJob> jobs;  // in order of submission
  std::vector<JobKind> kinds = {{}};
  std::vector<Team> teams = {{}};
  std::vector<ServiceLoad> services;
  Seconds start_in_week;
  std::optional<Seconds> horizon;  // without one, time runs until the last job ends
};

}  // namespace flopcast::core
