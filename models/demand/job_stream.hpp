#pragma once
#include <vector>

#include "models/base/random.hpp"
#include "models/demand/demand.hpp"
#include "models/demand/fleet_job.hpp"

// Jobs from a class or from a history, in order of submission.
namespace flopcast::core {

// To within the diurnal profile over a part of a week.
double expected_jobs(const JobClass& job_class, Seconds horizon);

// The share of a GPU that a MIG slice takes up: a GPU holds seven of one seventh, but only three of two sevenths.
double share_of_gpu(int mig_slices);

// `shapes` holds one job for each of the class's sizes, with its mean duration on the cluster at hand.
std::vector<FleetJob> draw_jobs(const JobClass& job_class, const std::vector<FleetJob>& shapes, Seconds horizon,
                                RandomStream random);

// The trace thinned or overlaid with itself to `scale` times the jobs, and played `repeat` times.
std::vector<FleetJob> replayed_jobs(const JobTrace& trace, double scale, int repeat, RandomStream random);

// Jobs submitted together keep their order.
void sort_by_submission(std::vector<FleetJob>& jobs);

}  // namespace flopcast::core
