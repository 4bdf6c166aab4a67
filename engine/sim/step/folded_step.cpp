#include "engine/sim/step/folded_step.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "engine/sim/step/step_program.hpp"

namespace flopcast::core {
namespace {

// Two rounds whose times differ by less than this share are taken to repeat.
constexpr double same_period = 2e-3;
// The pipeline is full after this many rounds. If it does not repeat yet they are doubled, up to the limit.
constexpr int rounds_to_fill = 2, most_rounds_to_settle = 32;
constexpr double most_effort_to_settle = 1e7;

// Replicas are told apart only if faults, or uplinks that hold up this share of the step, can make them differ.
constexpr double least_share_that_differs = 0.01;
// Each class costs the flow solver about what the whole step does in lockstep, and more where they share many links.
// Classes are planned to the first effort, about a second's, and given up at the second. A handful gain little.
constexpr double planned_effort = 5e7, most_effort_on_classes = 1.2e8;
constexpr int fewest_classes = 8, most_classes = 128;
constexpr double routings_for_classes = 3;  // each group is routed on its own, and then merged into its class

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

ReplicaWork work_of(const TrainingJob& job, const StepProgram& programs) {
  const int micro_batches = job.micro_batches();
  ReplicaWork work{micro_batches, job.layout.zero >= 2};
  for (int stage = 0; stage < job.layout.pp; ++stage) {
    Seconds& compute = work.compute.emplace_back();
    for (const ChunkPrograms& chunk : programs.stages[stage]->chunks) {
      for (const Program* pass : {&chunk.forward, &chunk.backward}) {
        for (const Instruction& instruction : pass->instructions()) compute += instruction.duration;
      }
    }
    for (auto& [use, volume] : work.volumes.emplace_back(volumes_sent(programs, stage, micro_batches)))
      volume /= micro_batches;
  }
  return work;
}

}  // namespace

// A full pipeline repeats itself every round, so three short steps are run, each a round longer than the last.
Execution extrapolated(const StepProgram& programs, const RankMap& rank_map, int micro_batches, const Context& context,
                       double effort_left) {
  double spent = 0;
  const auto run = [&](int count, int runs_left) {
    Execution execution = execute(programs, rank_map, count, false, context, effort_left / runs_left);
    effort_left -= execution.effort;
    execution.effort = spent += execution.effort;
    return execution;
  };
  const int round = count_of(programs.stages), all_rounds = micro_batches / round, odd = micro_batches % round;
  for (int rounds = rounds_to_fill;; rounds *= 2) {
    const int shortest = rounds * round + odd;
    const std::int64_t in_all_three = 3 * std::int64_t{shortest + round};
    if (micro_batches <= in_all_three) return run(micro_batches, 1);

    Execution first = run(shortest, 3);
    if (!first.finished) return first;
    Execution second = run(shortest + round, 2);
    if (!second.finished) return second;
    Execution third = run(shortest + 2 * round, 1);
    if (!third.finished) return third;
    const bool repeats = std::abs((second.time - first.time) / (third.time - second.time) - 1) < same_period;
    if (!repeats && rounds < most_rounds_to_settle && spent < most_effort_to_settle) continue;
    return extended(std::move(third), second, all_rounds - rounds - 2);
  }
}

// A hashed flow loads a cable of its own at each tier, for each of its queue pairs.
double routing_effort(const TrainingJob& job) {
  constexpr double of_a_gpu = 60, of_hashing = 200, of_a_queue_pair = 30;
  const FabricSpec& fabric = job.machine.fabric;
  const Layout& layout = job.layout;
  // Those constants are for gradients, and for one more kind of traffic between domains.
  const double kinds =
      std::max(2, 1 + (layout.pp > 1 ? 1 : 0) + (layout.cp > 1 ? 1 : 0) + (job.model.is_moe() ? 2 : 0));
  return layout.gpus() * kinds / 2 *
         (of_a_gpu + (fabric.routing == Routing::ecmp ? of_hashing + of_a_queue_pair * fabric.queue_pairs : 0));
}

FoldedStep fold_step(const TrainingJob& job, const StepProgram& programs, CommunicatorRoutes& routes,
                     Context& context) {
  FoldedStep step{map_ranks(routes, context)};
  step.execution = extrapolated(programs, step.rank_map, job.micro_batches(), context);
  if (routes.is_undisturbed() && share_behind_uplinks(step.execution, routes, above_a_nic) < least_share_that_differs)
    return step;

  const auto affordable =
      static_cast<int>(std::min<double>(planned_effort / (step.execution.effort + 1), most_classes));
  step.overstated = affordable < fewest_classes || routings_for_classes * routing_effort(job) > planned_effort;
  if (step.overstated) return step;
  const std::vector<ReplicaClass> classes = replica_classes(routes, work_of(job, programs), affordable);
  if (classes.empty()) return step;

  RankMap rank_map = map_classes(routes, classes);
  Execution apart = extrapolated(programs, rank_map, job.micro_batches(), context, most_effort_on_classes);
  if (apart.finished) {
    apart.effort += step.execution.effort + routings_for_classes * routing_effort(job);
    return {std::move(rank_map), std::move(apart)};
  }
  step.execution.effort += apart.effort + routings_for_classes * routing_effort(job);
  step.overstated = true;
  return step;
}

double share_behind_uplinks(const Execution& execution, CommunicatorRoutes& routes, double ratio) {
  std::set<Activity> behind;
  for (const auto& [communicator, pattern] : routes.uses()) {
    const ByLinkKind<SecondsPerByte>& busiest = routes.bottlenecks(communicator, pattern).busiest;
    if (busiest.of(LinkKind::uplink) > ratio * busiest.of(LinkKind::nic)) behind.insert(activity_of(communicator));
  }
  Seconds waiting;
  for (const Activity activity : behind) waiting += execution.breakdown.of(activity);
  return waiting / execution.time;
}

}  // namespace flopcast::core
