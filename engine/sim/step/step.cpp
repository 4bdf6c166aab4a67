#include "engine/sim/step/step.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/sim/step/fidelity.hpp"
#include "engine/sim/step/step_executor.hpp"
#include "engine/sim/step/step_figures.hpp"
#include "engine/sim/step/step_program.hpp"

namespace flopcast::core {
namespace {

// Two rounds whose times differ by less than this share are taken to repeat.
constexpr double same_period = 2e-3;
// The pipeline is full after this many rounds. If it does not repeat yet they are doubled, up to the limit.
constexpr int rounds_to_fill = 2, most_rounds_to_settle = 32;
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

// `last` with `rounds` more rounds, each like the one that it has over `before`.
Execution extended(Execution last, const Execution& before, int rounds) {
  const Seconds round_time = last.time - before.time;
  // A wait that has all but died out can shrink from one round to the next. The others then share out the round.
  Breakdown growth{};
  for (std::size_t i = 0; i < activity_count; ++i)
    growth[i] = std::max(Seconds{}, last.breakdown[i] - before.breakdown[i]);
  const Seconds grown = std::accumulate(growth.begin(), growth.end(), Seconds{});
  for (std::size_t i = 0; i < activity_count; ++i) last.breakdown[i] += rounds * round_time * (growth[i] / grown);
  last.time += rounds * round_time;
  return last;
}

// A round is one micro batch for each stage. A full pipeline repeats itself every round, so three short steps are run,
// each a round longer than the last. If both extra rounds add the same time, the rest are counted rather than run.
Execution extrapolated(const StepProgram& programs, const RankMap& rank_map, int micro_batches,
                       const Context& context) {
  const auto run = [&](int count) { return execute(programs, rank_map, count, false, context); };
  const int round = count_of(programs.stages), all_rounds = micro_batches / round, odd = micro_batches % round;
  for (int rounds = rounds_to_fill;; rounds *= 2) {
    const int shortest = rounds * round + odd;
    const std::int64_t in_all_three = 3 * std::int64_t{shortest + round};
    if (micro_batches <= in_all_three) return run(micro_batches);

    const Seconds first = run(shortest).time;
    const Execution second = run(shortest + round);
    Execution third = run(shortest + 2 * round);
    const bool repeats = std::abs((second.time - first) / (third.time - second.time) - 1) < same_period;
    if (!repeats && rounds < most_rounds_to_settle) continue;
    third.effort += 2 * second.effort;  // the first took about as much as the second
    return extended(std::move(third), second, all_rounds - rounds - 2);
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
