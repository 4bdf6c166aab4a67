#include "engine/sim/run/run_simulation.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/sim/core/event_queue.hpp"
#include "models/base/percentile.hpp"
#include "models/base/random.hpp"

namespace flopcast::core {
namespace {

// Beyond these, a slice of the run is simulated and the rest follows from it.
constexpr double most_interruptions_simulated = 2000;
constexpr Seconds most_work_simulated = 100 * units::year;
// The more interruptions a run has, the more alike its replicas are, so their product can be held level.
constexpr double interruptions_over_replicas = 64'000;
constexpr double fewest_replicas = 32, most_replicas = 1000;

enum class Event { interruption, repair };

// One run after another. Time and counts add up in `totals`.
class Replica {
 public:
  Replica(const RunSpec& spec, RunOutcomes& totals) : spec_(spec), job_(spec.job), totals_(totals) {}

  void record(std::vector<Progress>& trace, int most_interruptions) {
    trace_ = &trace;
    most_interruptions_ = most_interruptions;
  }

  Seconds run(std::uint64_t seed, int index) {
    random_ = RandomStream(seed, "interruptions", static_cast<std::uint64_t>(index));
    queue_.reset();
    left_ = spec_.work;
    spares_ = job_.spares.value_or(0);
    launch({}, {});
    while ((spares_ < 0 || queue_.next_time() < end_) && totals_.interruptions() < most_interruptions_) {
      queue_.pop() == Event::interruption ? interrupt() : take_back_node();
    }
    if (totals_.interruptions() < most_interruptions_) settle(end_, left_, left_);
    return end_.since_start();
  }

 private:
  Seconds cycle() const { return spec_.interval + job_.checkpoint.stall; }

  Seconds trained_in(Seconds running) const {
    if (running <= Seconds{}) return {};
    const double cycles = std::floor(running / cycle());
    return std::min(left_, cycles * spec_.interval + std::min(running - cycles * cycle(), spec_.interval));
  }

  Seconds saved_in(Seconds running) const {
    return std::min(left_, std::max(0.0, std::floor((running - job_.checkpoint.lag) / cycle())) * spec_.interval);
  }

  // The job holds its nodes from `at`, so it can be interrupted while it recovers.
  void launch(CoarseInstant at, Seconds recovery) {
    launched_ = at;
    recovery_ = recovery;
    const double saves = std::ceil(left_ / spec_.interval - 1e-9);
    end_ = at.after(recovery + left_ + saves * job_.checkpoint.stall + job_.checkpoint.lag);
    queue_.schedule(at.after(random_.exponential() / job_.interruption_rate()), Event::interruption);
  }

  // Accounts for the time since the launch.
  void settle(CoarseInstant now, Seconds trained, Seconds kept) {
    const Seconds held = now - launched_, recovering = std::min(held, recovery_);
    const Seconds restarting = std::min(recovering, job_.reliability.restart);
    RunPhases& phases = totals_.phases;
    phases.of(RunPhase::restart) += restarting;
    phases.of(RunPhase::reload) += recovering - restarting;
    phases.of(RunPhase::kept) += kept;
    phases.of(RunPhase::lost_work) += trained - kept;
    phases.of(RunPhase::checkpoints) += std::max(Seconds{}, held - recovering - trained);
    if (trace_ != nullptr) {
      const Seconds done = spec_.work - left_;
      trace_->push_back({launched_.since_start() + recovering, done});
      trace_->push_back({now.since_start(), done + trained});
      if (kept < trained) trace_->push_back({now.since_start(), done + kept});
    }
    left_ -= kept;
  }

  void interrupt() {
    const CoarseInstant now = queue_.now();
    const Seconds running = now - launched_ - recovery_;
    const bool preempted = random_.uniform() * job_.interruption_rate() < job_.preemption_rate();
    const bool needs_repair = random_.uniform() < job_.reliability.hardware_share;
    if (preempted && job_.saves_on_notice()) {
      const Seconds kept = std::max(saved_in(running), trained_in(running - job_.checkpoint.save()));
      settle(now, kept, kept);
    } else {
      settle(now, trained_in(running), saved_in(running));
    }

    ++(preempted ? totals_.preemptions : totals_.failures);
    ready_ = now.after(preempted ? job_.reliability.reacquire : job_.reliability.detection);
    totals_.phases.of(preempted ? RunPhase::waiting : RunPhase::detection) += ready_ - now;
    if (!preempted && needs_repair && job_.spares) {
      queue_.schedule_in(job_.reliability.repair, Event::repair);
      --spares_;
    }
    if (spares_ >= 0) launch(ready_, job_.recovery());
  }

  void take_back_node() {
    if (++spares_ > 0) return;
    const CoarseInstant at = std::max(ready_, queue_.now());
    totals_.phases.of(RunPhase::waiting) += at - ready_;
    launch(at, job_.recovery());
  }

  const RunSpec& spec_;
  const FailureModel& job_;
  RunOutcomes& totals_;
  std::vector<Progress>* trace_ = nullptr;
  double most_interruptions_ = std::numeric_limits<double>::infinity();

  EventQueue<CoarseInstant, Event> queue_;
  RandomStream random_{0, ""};
  Seconds left_, recovery_;
  CoarseInstant launched_, end_, ready_;
  int spares_ = 0;  // -1 while the job is a node short
};

double expected_interruptions(const RunSpec& spec) {
  const Frequency rate = spec.job.interruption_rate();
  return rate == Frequency{} ? 0 : rate * spec.work / expected_goodput(spec.job, std::min(spec.interval, spec.work));
}

RunSpec slice_of(RunSpec spec) {
  const double slices =
      std::max(expected_interruptions(spec) / most_interruptions_simulated, spec.work / most_work_simulated);
  if (slices <= 1) return spec;
  spec.work /= slices;
  if (spec.work > spec.interval) spec.work = std::floor(spec.work / spec.interval) * spec.interval;
  return spec;
}

// Slices are independent, so over n of them the mean grows n-fold and the spread by the root of n.
void extend(RunOutcomes& outcomes, double slices) {
  for (Seconds& time : outcomes.times) time = slices * outcomes.mean + std::sqrt(slices) * (time - outcomes.mean);
  outcomes.mean *= slices;
}

}  // namespace

Seconds RunOutcomes::percentile(double share) const { return percentile_of(times, share); }

RunOutcomes simulate_run(const RunSpec& spec, std::uint64_t seed, int replicas, const Context& context) {
  const RunSpec slice = slice_of(spec);
  if (replicas == 0) {
    replicas = static_cast<int>(
        std::clamp(interruptions_over_replicas / (expected_interruptions(slice) + 1), fewest_replicas, most_replicas));
  }
  RunOutcomes outcomes;
  Replica replica(slice, outcomes);
  for (int index = 0; index < replicas; ++index) {
    context.throw_if_cancelled();
    outcomes.mean += outcomes.times.emplace_back(replica.run(seed, index)) / replicas;
  }
  std::ranges::sort(outcomes.times);

  const double slices = spec.work / slice.work;
  if (slices > 1) extend(outcomes, slices);
  for (Seconds& phase : outcomes.phases) phase *= slices / replicas;
  outcomes.failures *= slices / replicas;
  outcomes.preemptions *= slices / replicas;
  return outcomes;
}

std::vector<Progress> trace_run(const RunSpec& spec, std::uint64_t seed, int most_interruptions) {
  const RunSpec slice = slice_of(spec);
  RunOutcomes totals;
  std::vector<Progress> trace;
  Replica replica(slice, totals);
  replica.record(trace, most_interruptions);
  replica.run(seed, 0);
  return trace;
}

}  // namespace flopcast::core
