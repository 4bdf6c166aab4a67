#pragma once
#include <vector>

#include "models/base/random.hpp"
#include "models/demand/demand.hpp"
#include "models/demand/fleet_job.hpp"

// Jobs from a class or from a history, in order of submission.
namespace flopcast::core {

// Over the level at the start.
double mean_growth(const DiurnalProfile& profile, Seconds horizon);
// To within the diurnal profile over a part of a week.
double expected_jobs(const JobClass& job_class, Seconds horizon);

// The share of a GPU that a MIG slice takes up: a GPU holds seven of one seventh, but only three of two sevenths.
double share_of_gpu(int mig_slices);

// `shapes` holds one job for each of the class's sizes, with its mean duration on the cluster at hand.
std::vector<FleetJob> draw_jobs(const JobClass& job_class, const std::vector<FleetJob>& shapes, Seconds horizon,
                                RandomStream random);

// After which a trace repeats: whole days, so that copies keep their time of day.
Seconds period_of(const JobTrace& trace);

struct Replay {
  double scale = 1;  // of the number of jobs, at the start
  double growth_per_year = 0;
  int repeat = 1;
  std::optional<Seconds> horizon;  // up to which it repeats, in place of a number of times

  auto operator<=>(const Replay&) const = default;
};

// The trace, thinned or overlaid with itself, and played again and again.
std::vector<FleetJob> replayed_jobs(const JobTrace& trace, const Replay& replay, RandomStream random);

// Jobs submitted together keep their order.
void sort_by_submission(std::vector<FleetJob>& jobs);

}  // namespace flopcast::core
