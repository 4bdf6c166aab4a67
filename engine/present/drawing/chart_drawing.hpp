#pragma once
#include "engine/present/drawing/plot_frame.hpp"
#include "engine/present/page.hpp"

namespace flopcast::core {

// Everything but the title.
Drawing draw(const Chart& chart, const Canvas& canvas);

// Of spans, links or areas, rather than of points or bars.
inline bool is_diagram(const Chart& chart) {
  return chart.kind != ChartKind::line && chart.kind != ChartKind::scatter &&
         chart.kind != ChartKind::horizontal_bars && !has_columns(chart);
}
// Whether a block needs the whole width of a page that has two columns.
bool is_wide(const Block& block);
// For each of a page's blocks: it is wide, or it would stand beside a gap.
std::vector<bool> full_widths(const Page& page);
double natural_height(const Chart& chart);

// What to say when the pointer is over one of a series' points.
std::string point_tip(const Chart& chart, const Series& series, std::size_t index);
// A point that has a series to itself stands out.
inline double point_radius(const Series& series) { return series.points.size() == 1 ? 7 : 4; }
// The share of a category's room that its bars fill.
double bar_share(const Chart& chart, const Area& plot);

}  // namespace flopcast::core
