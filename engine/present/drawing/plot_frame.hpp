#pragma once
#include <optional>

#include "engine/present/drawing/drawing.hpp"
#include "engine/present/drawing/scale.hpp"

namespace flopcast::core {

struct Canvas {
  double width = 0, height = 0;
  Inks inks = light_inks;
  std::optional<AxisRange> zoom;  // the part of a timeline to show
};

// All of a chart but its data, which goes in `plot`. The scales are those of the picture: horizontal bars have their
// values `across`. An axis of categories counts them, and has no ticks.
struct PlotFrame {
  Area plot;
  AxisScale across, up;
  Drawing behind;    // the grid, the axes and the legend
  Drawing in_front;  // the marks

  Position at(double x, double y) const { return plot.at(across.share(x), up.share(y)); }
};

// For every kind but a network, ports and racks.
PlotFrame frame_of(const Chart& chart, const Canvas& canvas);

// Along the top, on as many lines as it takes. Returns its height.
double draw_series_legend(const Chart& chart, const Canvas& canvas, Drawing& drawing);

// Whether the categories run down the side, the first at the top.
bool has_rows(const Chart& chart);
// Whether they run along the bottom.
bool has_columns(const Chart& chart);

}  // namespace flopcast::core
