#include "engine/sim/step/step.hpp"

#include <algorithm>
#include <cmath>

#include "engine/sim/step/fidelity.hpp"
#include "engine/sim/step/step_executor.hpp"
#include "engine/sim/step/step_figures.hpp"
#include "engine/sim/step/step_program.hpp"

namespace flopcast::core {
namespace {

constexpr double same_period = 2e-3;
constexpr std::int64_t most_timeline_passes = 4'096;

// Calls `action` with the job on the machine as it would be racked for it.
template <class Action>
auto when_racked(const TrainingJob& job, Action action) {
  const int domain = racked_domain(job.machine, job.mesh);
  if (domain == job.machine.scale_up_domain) return action(job);
  Machine racked = job.machine;
  racked.scale_up_domain = domain;
  return action(TrainingJob(racked, job.model, job.training, job.layout));
}

// A pipeline soon repeats itself every round of one micro batch a stage. Once two more rounds each add the same time,
// the rest are counted rather than run.
Execution extrapolated(const StepProgram& programs, const RankMap& rank_map, int micro_batches,
                       const Context& context) {
  const int round = count_of(programs.stages);
  for (int first = 2 * round + micro_batches % round;; first += first / round * round) {
    if (micro_batches <= 3 * std::int64_t{first + round})
      return execute(programs, rank_map, micro_batches, false, context);
    const Seconds shortest = execute(programs, rank_map, first, false, context).time;
    const Execution shorter = execute(programs, rank_map, first + round, false, context);
    Execution result = execute(programs, rank_map, first + 2 * round, false, context);
    const bool repeats = std::abs((shorter.time - shortest) / (result.time - shorter.time) - 1) < same_period;
    if (!repeats && first < 32 * round) continue;
    const int more = (micro_batches - first) / round - 2;
    for (std::size_t i = 0; i < activity_count; ++i)
      result.breakdown[i] += more * std::max(Seconds{}, result.breakdown[i] - shorter.breakdown[i]);
    result.time += more * (result.time - shorter.time);
    result.effort += 2 * shorter.effort;
    return result;
  }
}

StepResult simulate_racked(const TrainingJob& job, std::uint64_t seed, const StepOptions& options, Context& context) {
  if (options.exact) refuse_if_too_large_for_exact(job);
  CommunicatorRoutes routes =
      routes_of(job, seed, options.exact ? Fidelity::exact : default_fidelity(job, seed, context), context);
  const StepProgram programs = step_program(job, routes);
  const RankMap rank_map = map_ranks(routes, context);
  const int micro_batches = job.micro_batches(), round = job.layout.pp;
  Execution execution = options.exact ? execute(programs, rank_map, micro_batches, options.timeline, context)
                                      : extrapolated(programs, rank_map, micro_batches, context);
  if (options.timeline && !options.exact) {
    // A very long step is drawn with fewer rounds.
    const auto rounds =
        static_cast<int>(std::max<std::int64_t>(2, most_timeline_passes / (2 * round * round * job.layout.vpp)));
    execution.timeline = execute(programs, rank_map, std::min(micro_batches, rounds * round), true, context).timeline;
  }
  StepResult step = step_figures(job, programs, execution, options.input_time);
  step.timeline = std::move(execution.timeline);
  return step;
}

}  // namespace

StepResult simulate_step(const TrainingJob& job, std::uint64_t seed, const StepOptions& options, Context& context) {
  return when_racked(job, [&](const TrainingJob& racked) { return simulate_racked(racked, seed, options, context); });
}

std::vector<Seconds> link_busy_times(const TrainingJob& job, std::uint64_t seed, Context& context) {
  return when_racked(job, [&](const TrainingJob& racked) {
    CommunicatorRoutes routes = routes_of(racked, seed, Fidelity::folded, context);
    const StepProgram programs = step_program(racked, routes);
    std::vector<Seconds> busy(routes.topology().link_count());
    for (int stage = 0; stage < racked.layout.pp; ++stage) {
      for (const auto& [use, volume] : volumes_sent(programs, stage, racked.micro_batches())) {
        for (const LinkUse& link : path_of(routes.footprint(use.first, use.second, stage).loads, routes.topology()))
          busy[link.link] += volume * link.time;
      }
    }
    return busy;
  });
}

StepEstimate estimate_step(const TrainingJob& job, std::uint64_t seed, Context& context) {
  return when_racked(job, [&](const TrainingJob& racked) {
    CommunicatorRoutes routes = routes_of(racked, seed, Fidelity::folded, context);
    const StepProgram programs = step_program(racked, routes);
    const Execution execution = extrapolated(programs, map_ranks(routes, context), racked.micro_batches(), context);
    return StepEstimate{execution.time, execution.effort};
  });
}

Seconds least_step_time(const TrainingJob& job, std::uint64_t seed, Context& context) {
  return when_racked(job, [&](const TrainingJob& racked) {
    CommunicatorRoutes routes = routes_of(racked, seed, Fidelity::folded, context);
    return least_step_time(step_program(racked, routes), racked.micro_batches());
  });
}

}  // namespace flopcast::core
