#pragma once
#include "engine/study/training/layout_space.hpp"

namespace flopcast::core {

// Adds the result's findings and the range of its step time.
void assess_training(const LayoutSpace& space, TrainingResult& result);

}  // namespace flopcast::core
