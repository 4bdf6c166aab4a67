#pragma once
#include "engine/study/layout_space.hpp"

namespace flopcast::core {

// The fastest layouts that fit in memory, best first, each with other degrees of parallelism. Empty if none fits.
std::vector<RankedLayout> fastest_layouts(const LayoutSpace& space, int count, std::uint64_t seed, Context& context);

// The layout that needs the least memory. Its time is not simulated.
RankedLayout leanest_layout(const LayoutSpace& space);

}  // namespace flopcast::core
