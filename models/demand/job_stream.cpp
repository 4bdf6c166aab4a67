#include "models/demand/job_stream.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "models/base/numbers.hpp"

namespace flopcast::core {
namespace {

// With mean 1.
double duration_factor(const JobClass& job_class, RandomStream& random) {
  if (job_class.model || job_class.distribution == Distribution::fixed) return 1;
  if (job_class.distribution == Distribution::exponential) return random.exponential();
  const double variance = std::log1p(job_class.duration_spread * job_class.duration_spread);
  return std::exp(std::sqrt(variance) * random.normal() - variance / 2);
}

// Each copy is a week later and wraps round, so that no burst lands on itself. Once whole weeks come back to where they
// began, the golden section spreads the further copies over the period.
Seconds shift_of(int copy, Seconds period) {
  const auto days = static_cast<int>(std::round(period / units::day));
  const int laps = copy / (days / std::gcd(days, 7));
  return copy * 7 * units::day + std::fmod(laps * std::numbers::phi, 1) * period;
}

}  // namespace

double mean_growth(const DiurnalProfile& profile, Seconds horizon) {
  const double growth = profile.growth(horizon);
  return growth == 1 ? 1 : (growth - 1) / std::log(growth);
}

double expected_jobs(const JobClass& job_class, Seconds horizon) {
  return job_class.rate * horizon * mean_growth(job_class, horizon);
}

double share_of_gpu(int mig_slices) { return 1 / std::floor(7.0 / mig_slices); }

std::vector<FleetJob> draw_jobs(const JobClass& job_class, const std::vector<FleetJob>& shapes, Seconds horizon,
                                RandomStream random) {
  std::vector<FleetJob> jobs;
  const bool regular = job_class.arrivals == Arrivals::regular;
  // Counted in expected arrivals, which accrue at a rate that changes by the hour.
  double until_next = regular ? 0 : random.exponential();
  for (Seconds hour; hour < horizon; hour += units::hour) {
    const double in_hour = job_class.rate * units::hour * job_class.in_week(hour) * job_class.growth(hour);
    for (; until_next < in_hour; until_next += regular ? 1 : random.exponential()) {
      FleetJob job = shapes[random.below(count_of(shapes))];
      job.submit = hour + until_next / in_hour * units::hour;
      job.duration = std::min(job.duration * duration_factor(job_class, random), longest_job);
      // Rounding must not let in a regular arrival that is due at the horizon itself.
      if (job.submit + units::millisecond < horizon) jobs.push_back(job);
    }
    until_next -= in_hour;
  }
  return jobs;
}

Seconds period_of(const JobTrace& trace) {
  return (std::floor(trace.jobs.back().submit / units::day) + 1) * units::day;
}

std::vector<FleetJob> replayed_jobs(const JobTrace& trace, const Replay& replay, RandomStream random) {
  const Seconds period = period_of(trace);
  const DiurnalProfile profile{.growth_per_year = replay.growth_per_year};
  const auto scale_at = [&](Seconds time) { return replay.scale * profile.growth(time); };
  const double rounds = replay.horizon ? *replay.horizon / period : replay.repeat;
  std::vector<FleetJob> jobs;
  jobs.reserve(static_cast<std::size_t>(static_cast<double>(trace.jobs.size()) * replay.scale * rounds) + 1);
  for (int round = 0; round < rounds; ++round) {
    const Seconds begin = round * period, end = std::min(begin + period, rounds * period);
    for (int copy = 0; copy < std::max(scale_at(begin), scale_at(end)); ++copy) {
      for (FleetJob job : trace.jobs) {
        if (copy > 0) job.submit = Seconds(std::fmod((job.submit + shift_of(copy, period)).base(), period.base()));
        job.submit += begin;
        const double chance = scale_at(job.submit) - copy;
        if (job.submit < end && (chance >= 1 || random.uniform() < chance)) jobs.push_back(job);
      }
    }
  }
  sort_by_submission(jobs);
  return jobs;
}

void sort_by_submission(std::vector<FleetJob>& jobs) {
  if (!std::ranges::is_sorted(jobs, {}, &FleetJob::submit)) std::ranges::stable_sort(jobs, {}, &FleetJob::submit);
}

}  // namespace flopcast::core
