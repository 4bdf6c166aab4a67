#pragma once
#include <array>
#include <cstdint>
#include <vector>

#include "engine/sim/core/context.hpp"
#include "models/base/choice.hpp"
#include "models/site/goodput.hpp"

namespace flopcast::core {

// What a run's wall time goes on. `waiting` is for a repair or for another spot instance.
enum class RunPhase { kept, checkpoints, lost_work, detection, restart, reload, waiting };
constexpr auto names_of(RunPhase) {
  return names("kept", "checkpoints", "lost_work", "detection", "restart", "reload", "waiting");
}

struct RunPhases : std::array<Seconds, names_of(RunPhase{}).size()> {
  Seconds& of(RunPhase phase) { return (*this)[index_of(phase)]; }
  Seconds of(RunPhase phase) const { return (*this)[index_of(phase)]; }
};

struct RunSpec {
  FailureModel job;
  Seconds work;      // training time if nothing stopped it
  Seconds interval;  // of training between checkpoints; the run ends with one
};

struct RunOutcomes {
  std::vector<Seconds> times;  // of each replica, shortest first
  Seconds mean;
  RunPhases phases{};  // means, which add up to `mean`
  double failures = 0, preemptions = 0;

  double interruptions() const { return failures + preemptions; }
  Seconds percentile(double share) const;
};

struct Progress {
  Seconds time, done;
};

// Replica i draws the same numbers whatever the count, and 0 replicas picks a count. The run must be able to make
// progress: ask `expected_goodput` first.
RunOutcomes simulate_run(const RunSpec& spec, std::uint64_t seed, int replicas, const Context& context);
// The corners of the first replica's progress, up to its end or its `most_interruptions`th interruption.
std::vector<Progress> trace_run(const RunSpec& spec, std::uint64_t seed, int most_interruptions);

}  // namespace flopcast::core
