#pragma once
#include "engine/search/compare/comparison.hpp"

namespace flopcast::core {

// Names each design that has no label by what sets it apart.
void fill_labels(Comparison& comparison);

}  // namespace flopcast::core
