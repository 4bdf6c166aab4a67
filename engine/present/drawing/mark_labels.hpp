#pragma once
#include "engine/present/drawing/plot_frame.hpp"

namespace flopcast::core {

// Adds the chart's limits and marks to the front of the frame, each with its label where it hides least. Among bars a
// mark is a level, such as a capacity, and among spans a moment.
void draw_marks(const Chart& chart, const Inks& inks, PlotFrame& frame);

}  // namespace flopcast::core
