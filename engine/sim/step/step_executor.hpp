#pragma once

#include <limits>

#include <span>
#include "engine/sim/network/rank_map.hpp"
#include "engine/sim/step/program.hpp"

namespace flopcast::core {

struct Execution {
  Seconds time;
  Breakdown breakdown{};  // a mean over the ranks, each part measured on its own
  std::vector<TimelineSpan> timeline;
  double effort = 0;
  bool finished = true;
};

// Runs every rank's programs as events, on one clock with the fabric. It gives up once the flow solver is on course
// to make over `most_effort`.
Execution execute(const StepProgram& programs, const RankMap& rank_map, int micro_batches, bool with_timeline,
                  const Context& context, double most_effort = std::numeric_limits<double>::infinity());

// Its ranks must be mapped one by one, so that links have the topology's own numbers.
struct RepeatedStep {
  const StepProgram& programs;
  const RankMap& rank_map;
  int micro_batches = 1;
  Seconds start;
};

// Each job's mean step, when all take step after step on one fabric for `duration`, which must hold several. This is
// what the fleet's model of shared links is held to.
std::vector<Seconds> execute_together(std::span<const RepeatedStep> jobs, Seconds duration, const Context& context);

}  // namespace flopcast::core
