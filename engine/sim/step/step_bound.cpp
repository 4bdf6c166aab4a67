#include "engine/sim/step/step_bound.hpp"

#include <algorithm>

namespace flopcast::core {
namespace {

constexpr int rounds_run = 2;  // to fill the pipeline and drain it

// What each further micro batch adds, at the least: the busiest stage's passes, and the sends that it waits for.
Seconds least_period(const StepProgram& programs, const CommunicatorRoutes& routes, const RankMap& rank_map) {
  Seconds period;
  const int stages = count_of(programs.stages);
  for (int stage = 0; stage < stages; ++stage) {
    Seconds own;
    for (const ChunkPrograms& chunk : programs.stages[stage]->chunks) {
      own += chunk.forward.least_time(rank_map.ranks[stage].slowness) +
             chunk.backward.least_time(rank_map.ranks[stage].slowness);
    }
    if (programs.sends_block) {
      for_each_send(programs, stage, 1, [&](Communicator direction, const Transfer& send, double times) {
        own += times * least_send_time(send, routes, direction, stage);
      });
    }
    period = std::max(period, own);
  }
  return period;
}

// A node's links serve its own stage, and uplinks may serve all.
Seconds busiest_link_time(const StepProgram& programs, int micro_batches) {
  const int stages = count_of(programs.stages);
  LinkTimes busiest;
  for (int stage = 0; stage < stages; ++stage) {
    LinkTimes own;
    for_each_program(*programs.stages[stage], micro_batches,
                     [&own](const Program& program, double times) { own.add(program.sending(), times); });
    for_each_send(programs, stage, micro_batches,
                  [&own](Communicator, const Transfer& send, double times) { own.add(send.sending, times); });
    busiest = {std::max(busiest.node, own.node), busiest.uplink + own.uplink / stages};
  }
  return std::max(busiest.node, busiest.uplink);
}

}  // namespace

Seconds least_send_time(const Transfer& send, const CommunicatorRoutes& routes, Communicator direction, int stage) {
  const bool leaves = routes.fidelity() == Fidelity::even && routes.even_loads().leaves_domain(direction, stage);
  return leaves ? send.time_alone : send.least_time;
}

Execution least_execution(const StepProgram& programs, CommunicatorRoutes& routes, int micro_batches,
                          Context& context) {
  const RankMap rank_map = map_ranks(routes, context);
  const int round = count_of(programs.stages);
  const int run = std::min(micro_batches, rounds_run * round + micro_batches % round);
  Execution least = execute(programs, rank_map, run, false, context);
  Seconds time = least.time + (micro_batches - run) * least_period(programs, routes, rank_map);
  // Once routed, each kind of traffic has a busiest link of its own, so their times do not add up.
  if (routes.fidelity() == Fidelity::even) time = std::max(time, busiest_link_time(programs, micro_batches));
  for (Seconds& part : least.breakdown) part *= time / least.time;
  least.time = time;
  return least;
}

}  // namespace flopcast::core
