#pragma once
#include <vector>

#include "engine/study/training/layout_space.hpp"

namespace flopcast::core {

// Every layout of the space, one by one.
std::vector<Layout> all_layouts(const LayoutSpace& space);

}  // namespace flopcast::core
