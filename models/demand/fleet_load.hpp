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
  auto operator<=>(const SimulatedPace&) const = default;
};

// How some jobs run on one pool.
struct JobFit {
  double rate = 1;                    // seconds of their work that it does in a second; 0 if they cannot use it
  double nic_factor = 1;              // on that rate, for those with several nodes
  int gpus = 0;                       // that each takes there; 0 for as many as it asks for
  std::optional<SimulatedPace> pace;  // with one, the rate is that of a packed job on this fabric
  JobTraffic traffic;

  auto operator<=>(const JobFit&) const = default;
};

// What some jobs have in common.
struct JobKind {
  int team = 0;
  bool preemptible = true, may_burst = true;
  std::vector<JobFit> on = {{}};  // by pool
  double cloud_rate = 1;          // the cloud's GPU is the first pool's

  auto operator<=>(const JobKind&) const = default;
};

// The GPUs that a service takes of one type.
struct ServiceSize {
  double peak_gpus = 0;     // 0 if it cannot use them
  double replica_gpus = 1;  // it grows and shrinks by this many

  // Whole GPUs for a load of so many times the first week's peak.
  double gpus_for(double load) const;
  auto operator<=>(const ServiceSize&) const = default;
};

struct ServiceLoad {
  DiurnalProfile profile;
  std::vector<ServiceSize> on;  // by pool
  int team = 0;
  ServiceSize in_cloud;
  bool may_burst = false;

  // Over the first week's peak.
  double load_at(Seconds time_of_week, Seconds elapsed) const;
  auto operator<=>(const ServiceLoad&) const = default;
};

// All that the pools are asked to do. A job's duration is its work: the time that it takes at a rate of 1.
struct FleetLoad {
  std::vector<FleetJob> jobs;  // in order of submission
  std::vector<JobKind> kinds = {{}};
  std::vector<Team> teams = {{}};
  std::vector<ServiceLoad> services;
  Seconds start_in_week;
  std::optional<Seconds> horizon;  // without one, time runs until the last job ends
  auto operator<=>(const FleetLoad&) const = default;
};

}  // namespace flopcast::core
