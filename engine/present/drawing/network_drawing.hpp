#pragma once
#include "engine/present/drawing/plot_frame.hpp"

namespace flopcast::core {

// Tiers from the bottom up, with links coloured by load and a key to the colours.
Drawing draw_network(const Chart& chart, const Canvas& canvas);

}  // namespace flopcast::core
