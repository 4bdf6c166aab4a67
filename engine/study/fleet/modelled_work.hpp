#pragma once
#include <functional>
#include <string>
#include <vector>

#include "engine/study/fleet/fleet_input.hpp"
#include "engine/study/serving/deployment_search.hpp"
#include "models/base/finding.hpp"

// The services and job classes that name a model, whose GPUs and times are simulated on each pool.
namespace flopcast::core {

// At the first week's peak. The outcome is empty if no number of GPUs can serve it.
struct SizedService : TriedDeployment {
  std::string name, model;
  int pool = 0;
  Frequency peak_rate;
  double percentile = 0;
  double range = 0;  // of its throughput, and so of its GPUs
  ServiceSize size;
  Findings findings;

  bool works() const { return workable(findings); }
};

struct SizedJobs {
  std::string name, model;
  Method method = Method::pretrain;
  RunAsJob run;
  int pool = 0;
};

struct ModelledWork {
  // On each pool that they may use.
  std::vector<SizedService> services;
  std::vector<SizedJobs> jobs;  // for each size of each class
};

// The fewest replicas that meet its targets, however many GPUs the machine has. It is one of the demand's.
SizedService size_service(const FleetInput& input, const Service& service, Context& context);

// GPU-hours on the pool over those that the same demand takes on `other`. What names a model is simulated on both. The
// rest of `mean_gpus`, if there is any, goes at `speed_of_rest`. Throws InputError if a service cannot run there.
double demand_speed(const FleetInput& input, double mean_gpus, const Machine& other,
                    const std::function<double()>& speed_of_rest, Context& context);

}  // namespace flopcast::core
