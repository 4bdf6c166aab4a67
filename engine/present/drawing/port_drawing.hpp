#pragma once
#include "engine/present/drawing/plot_frame.hpp"

namespace flopcast::core {

// The chart's first node as a bar, with a tile for each edge: those that lead down below it, and the rest above.
Drawing draw_ports(const Chart& chart, const Canvas& canvas);
double ports_height(const Chart& chart);

}  // namespace flopcast::core
