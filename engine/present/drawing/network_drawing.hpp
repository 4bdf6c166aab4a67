#pragma once
#include "engine/present/drawing/plot_frame.hpp"

namespace flopcast::core {

// Tiers from the bottom up, with links coloured by load and a key to the colours.
Drawing draw_network(const Chart& chart, const Canvas& canvas);
// That key, along the top, with the colours of faults if the chart has any.
void draw_link_key(const Chart& chart, const Inks& inks, Drawing& drawing);

}  // namespace flopcast::core
