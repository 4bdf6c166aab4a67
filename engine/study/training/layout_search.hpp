#pragma once
#include "engine/study/training/layout_space.hpp"

namespace flopcast::core {

struct LayoutRanking {
  std::vector<RankedLayout> best;     // each with other degrees of parallelism; empty if none fits in memory
  std::optional<Seconds> unexplored;  // if the search ran out of effort, the least that an untried layout could take
};

LayoutRanking fastest_layouts(const LayoutSpace& space, int count, std::uint64_t seed, Context& context);
// The layout whose lower bound on evenly loaded links is least. It routes nothing.
LayoutRanking fastest_unrouted(const LayoutSpace& space, Context& context);

// The layout that needs the least memory. Its time is not simulated.
RankedLayout leanest_layout(const LayoutSpace& space);

}  // namespace flopcast::core
