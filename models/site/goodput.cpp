#include "models/site/goodput.hpp"

#include <algorithm>
#include <boost/math/tools/minima.hpp>
#include <cmath>

namespace flopcast::core {
namespace {

// Training kept from a spell that starts when the job is running again and ends with the next interruption.
Seconds kept_per_spell(const FailureModel& job, Seconds interval) {
  const Frequency rate = job.interruption_rate();
  const CheckpointTimes& checkpoint = job.checkpoint;
  const Seconds cycle = interval + checkpoint.stall;
  const Seconds unwarned = interval * std::exp(-rate * checkpoint.lag) / std::expm1(rate * cycle);
  if (!job.saves_on_notice()) return unwarned;
  const Seconds warned = interval / cycle * std::exp(-rate * checkpoint.save()) / rate;
  return unwarned + job.preemption_rate() / rate * (std::max(warned, unwarned) - unwarned);
}

// Nodes that would be under repair at once, on average, if the job never stopped.
double repair_load(const FailureModel& job) {
  return job.failure_rate() * job.reliability.repair * job.reliability.hardware_share;
}

// Erlang's loss formula for one more server, from its value for `servers` - 1.
double next_erlang_loss(double loss, double load, int servers) { return load * loss / (servers + load * loss); }

}  // namespace

double expected_goodput(const FailureModel& job, Seconds interval) {
  const Frequency rate = job.interruption_rate();
  if (rate * units::year < 1e-9) return interval / (interval + job.checkpoint.stall);
  const Reliability& reliability = job.reliability;
  const double idle_over_exposed = job.failure_rate() * reliability.detection +
                                   job.preemption_rate() * reliability.reacquire +
                                   (job.spares ? 1 / (1 - waiting_share(job, *job.spares)) - 1 : 0);
  const double recovers = std::exp(-rate * job.recovery());
  return recovers * (kept_per_spell(job, interval) * rate) / (1 + idle_over_exposed);
}

Seconds best_interval(const FailureModel& job, Seconds shortest, Seconds longest) {
  shortest = std::max(shortest, job.checkpoint.lag);
  if (shortest >= longest) return longest;
  FailureModel supplied = job;  // waits for repairs cost the same at any interval
  supplied.spares.reset();
  const auto interval_at = [&](double share) { return shortest * std::pow(longest / shortest, share); };
  const auto loss = [&](double share) { return -expected_goodput(supplied, interval_at(share)); };

  // With preemptions that give notice there can be two peaks, so scan before refining.
  constexpr int points = 48, bits = 24;
  constexpr double pitch = 1.0 / points;
  double best = 0;
  for (int point = 1; point <= points; ++point) {
    if (loss(point * pitch) < loss(best)) best = point * pitch;
  }
  const auto [refined, least] =
      boost::math::tools::brent_find_minima(loss, std::max(0.0, best - pitch), std::min(1.0, best + pitch), bits);
  return std::min(longest, interval_at(least < loss(best) ? refined : best));
}

// Nodes fail only while the job runs, and it stops when one more is away than there are spares: Erlang's loss system.
double waiting_share(const FailureModel& job, int spares) {
  const double load = repair_load(job);
  double loss = 1;
  for (int servers = 1; servers <= spares + 1 && loss > 1e-15; ++servers) loss = next_erlang_loss(loss, load, servers);
  return loss;
}

int paying_spares(const FailureModel& job) {
  const double load = repair_load(job);
  double loss = next_erlang_loss(1, load, 1);
  int spares = 0;
  for (; spares < job.nodes; ++spares) {
    const double with_another = next_erlang_loss(loss, load, spares + 2);
    if ((job.nodes + spares + 1) / (1 - with_another) >= (job.nodes + spares) / (1 - loss)) break;
    loss = with_another;
  }
  return spares;
}

}  // namespace flopcast::core
