#pragma once
#include "engine/present/drawing/plot_frame.hpp"

namespace flopcast::core {

// The chart's first mark gives the racks' height, in its y.
Drawing draw_racks(const Chart& chart, const Canvas& canvas);
double racks_height(const Chart& chart);

}  // namespace flopcast::core
