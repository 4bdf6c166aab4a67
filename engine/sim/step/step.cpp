#include "engine/sim/step/step.hpp"

#include <algorithm>

#include "engine/sim/step/binding_links.hpp"
#include "engine/sim/step/exact_limits.hpp"
#include "engine/sim/step/folded_step.hpp"
#include "engine/sim/step/step_bound.hpp"
#include "engine/sim/step/step_draws.hpp"
#include "engine/sim/step/step_figures.hpp"
#include "engine/sim/step/step_program.hpp"

namespace flopcast::core {
namespace {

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

// A very long step is drawn with fewer rounds.
std::vector<TimelineSpan> timeline_of(const TrainingJob& job, const StepProgram& programs, const RankMap& rank_map,
                                      const Context& context) {
  const int round = job.layout.pp;
  const auto rounds =
      static_cast<int>(std::max<std::int64_t>(2, most_timeline_passes / (2 * round * round * job.layout.vpp)));
  return execute(programs, rank_map, std::min(job.micro_batches(), rounds * round), true, context).timeline;
}

StepResult unrouted_step(const TrainingJob& job, std::uint64_t seed, const StepOptions& options, Context& context) {
  CommunicatorRoutes routes = routes_of(job, seed, Fidelity::even, context);
  const StepProgram programs = step_program(job, routes);
  return step_figures(job, programs, least_execution(programs, routes, job.micro_batches(), context),
                      options.input_time);
}

StepResult simulate_racked(const TrainingJob& job, std::uint64_t seed, const StepOptions& options, Context& context) {
  if (options.unrouted) return unrouted_step(job, seed, options, context);
  if (options.exact) refuse_if_too_large_for_exact(job);
  CommunicatorRoutes routes = routes_of(job, seed, options.exact ? Fidelity::exact : Fidelity::folded, context);
  const StepProgram programs = step_program(job, routes);
  FoldedStep first;
  if (options.exact) {
    first.rank_map = map_ranks(routes, context);
    first.execution = execute(programs, first.rank_map, job.micro_batches(), options.timeline, context);
  } else {
    first = fold_step(job, programs, routes, context);
    if (options.timeline) first.execution.timeline = timeline_of(job, programs, first.rank_map, context);
  }
  const Draws draws = options.exact ? Draws(first.execution) : draws_of(job, first.execution, routes, context);

  StepResult step = step_figures(job, programs, draws.mean(), options.input_time);
  step.draws = draws.count();
  step.draw_spread = draws.spread();
  step.overstated = first.overstated;
  step.ranks_simulated = count_of(first.rank_map.ranks);
  step.links = binding_links(programs, job.micro_batches(), routes, std::max(first.execution.time, options.input_time));
  step.timeline = std::move(first.execution.timeline);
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

StepEstimate least_step_time(const TrainingJob& job, Fidelity fidelity, std::uint64_t seed, Context& context) {
  return when_racked(job, [&](const TrainingJob& racked) {
    CommunicatorRoutes routes = routes_of(racked, seed, fidelity, context);
    const Execution least = least_execution(step_program(racked, routes), routes, racked.micro_batches(), context);
    return StepEstimate{least.time, least.effort};
  });
}

}  // namespace flopcast::core
