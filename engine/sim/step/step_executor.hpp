#pragma once

#include <limits>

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

// Runs every rank's programs as events, on one clock with the fabric. It gives up once the flow solver has made
// `most_effort`.
Execution execute(const StepProgram& programs, const RankMap& rank_map, int micro_batches, bool with_timeline,
                  const Context& context, double most_effort = std::numeric_limits<double>::infinity());

}  // namespace flopcast::core
