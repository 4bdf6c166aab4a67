#pragma once
#include "engine/study/fleet/modelled_work.hpp"

namespace flopcast::core {

// One size of a job class.
struct FittedJobs {
  int gpus = 0;
  Seconds duration;  // at a rate of 1
  std::vector<JobFit> on;
  double cloud_rate = 1;
};

// Which pools can do each kind of work, and how fast. It keeps what it simulates, and what that shows.
class PoolFits {
 public:
  // What the input refers to must outlive this.
  PoolFits(const FleetInput& input, Context& context);

  const std::vector<double>& speeds() const { return speeds_; }

  // Of jobs given by their duration, which the first pool does at `rate`.
  std::vector<JobFit> stated_jobs(double rate, const std::vector<std::string>& pools,
                                  const NetworkProfile& network) const;
  std::vector<FittedJobs> modelled_jobs(const JobClass& job_class, const std::string& name, Context& context);
  // The scenario's own run stays in the first pool.
  std::vector<JobFit> training_run(const RunAsJob& run, Context& context) const;
  // `factor` is for one given by its GPUs.
  ServiceLoad service(const Service& service, double factor, Context& context);

  ModelledWork modelled;
  Findings findings;

 private:
  template <class Simulate>
  auto on_each_pool(const std::vector<std::string>& names, Simulate simulate) const;
  int choose_usable(const std::vector<std::string>& names, std::vector<bool>& usable,
                    const std::vector<bool>& simulated) const;

  FleetInput input_;
  std::vector<Machine> machines_;  // by pool, as its work is simulated
  std::vector<double> speeds_;
  Bandwidth measured_rate_;  // of a GPU's NICs, where stated durations hold
};

}  // namespace flopcast::core
