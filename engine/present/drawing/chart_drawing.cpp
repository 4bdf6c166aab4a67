#include "engine/present/drawing/chart_drawing.hpp"

#include <algorithm>
#include <cmath>

#include "engine/present/drawing/network_drawing.hpp"
#include "engine/present/drawing/port_drawing.hpp"
#include "engine/present/drawing/rack_drawing.hpp"

namespace flopcast::core {
namespace {

Area area_between(Position a, Position b) {
  return {std::min(a.x, b.x), std::min(a.y, b.y), std::max(a.x, b.x), std::max(a.y, b.y)};
}

void draw_points(const Chart& chart, const PlotFrame& frame, Drawing& drawing) {
  constexpr std::size_t most_dots_on_a_line = 40;
  for (std::size_t s = 0; s < chart.series.size(); ++s) {
    const Series& series = chart.series[s];
    const bool joined = chart.kind == ChartKind::line && series.points.size() > 1;
    Stroke line{{}, series_color(s), 2, false, series.name};
    Drawing dots;
    for (std::size_t i = 0; i < series.points.size(); ++i) {
      const Point& point = series.points[i];
      if (!frame.across.shows(point.x) || !frame.up.shows(point.y)) continue;
      const Position spot = line.path.emplace_back(frame.at(point.x, point.y));
      if (joined && series.points.size() > most_dots_on_a_line) continue;
      dots.emplace_back(Dot{spot, joined ? 1.3 : point_radius(series), line.color, point_tip(chart, series, i)});
    }
    if (joined) drawing.emplace_back(std::move(line));
    drawing.insert(drawing.end(), dots.begin(), dots.end());
  }
}

void draw_bars(const Chart& chart, const PlotFrame& frame, Drawing& drawing) {
  const bool side_by_side = chart.kind == ChartKind::bars;
  const double filled = bar_share(chart, frame.plot);
  const double thickness = filled / static_cast<double>(side_by_side ? chart.series.size() : 1);
  const auto at = [&](double category, double value) {
    return has_rows(chart) ? frame.at(value, frame.up.range.high - category) : frame.at(category, value);
  };
  for (std::size_t i = 0; i < chart.categories.size(); ++i) {
    AxisRange stack{0, 0};
    for (std::size_t s = 0; s < chart.series.size(); ++s) {
      const Series& series = chart.series[s];
      if (i >= series.points.size() || !std::isnormal(series.points[i].y)) continue;
      const double value = series.points[i].y;
      double& base = value < 0 ? stack.low : stack.high;
      const double edge =
          static_cast<double>(i) + (1 - filled) / 2 + (side_by_side ? static_cast<double>(s) * thickness : 0);
      drawing.emplace_back(Box{area_between(at(edge, base), at(edge + thickness, base + value)), series_color(s),
                               point_tip(chart, series, i)});
      if (!side_by_side) base += value;
    }
  }
}

void draw_spans(const Chart& chart, const PlotFrame& frame, Drawing& drawing) {
  const AxisRange shown = frame.across.range;
  const double rows = frame.up.range.high;
  for (const Span& span : chart.spans) {
    const bool in_view = span.end > shown.low && span.start < shown.high;
    if (!in_view || span.row < 0 || span.row >= rows) continue;
    Area area = area_between(frame.at(std::max(span.start, shown.low), rows - span.row - 0.1),
                             frame.at(std::min(span.end, shown.high), rows - span.row - 0.9));
    // A hairline between neighbours, where there is room for one.
    if (area.width() > 3) area.right -= 0.7;
    const Rgb color = series_color(span.series);
    const bool named = span.series >= 0 && span.series < std::ssize(chart.series);
    std::string tip =
        (named ? chart.series[span.series].name + "\n" : "") + (span.label.empty() ? "" : span.label + "\n");
    tip += styled(span.end - span.start, chart.x.style) + ", from " + styled(span.start, chart.x.style);
    drawing.emplace_back(Box{area, color, std::move(tip)});
    if (area.height() >= caption_size && !span.label.empty() && caption_width(span.label) + 4 < area.width()) {
      drawing.emplace_back(Caption{area.at(0.5, 0.5), span.label, ink_on(color)});
    }
  }
}

std::string titled(const ChartAxis& axis, double value) {
  const ShownCurrency shown(axis.currency);
  return (axis.title.empty() ? "" : axis.title + ": ") + styled(value, axis.style);
}

void draw_steps(const Chart& chart, const PlotFrame& frame, Drawing& drawing) {
  std::vector<double> bases;
  for (std::size_t s = 0; s < chart.series.size(); ++s) {
    const std::vector<Point>& points = chart.series[s].points;
    bases.resize(std::max(bases.size(), points.size()));
    for (std::size_t i = 0; i + 1 < points.size(); ++i) {
      if (!(points[i].y > 0) || !frame.across.shows(points[i].x) || !frame.across.shows(points[i + 1].x)) continue;
      Area area = area_between(frame.at(points[i].x, bases[i]), frame.at(points[i + 1].x, bases[i] + points[i].y));
      // On whole pixels, so that no seam shows between steps.
      area.left = std::round(area.left);
      area.right = std::round(area.right);
      drawing.emplace_back(Box{area, series_color(s),
                               chart.series[s].name + "\n" + titled(chart.x, points[i].x) + " to " +
                                   styled(points[i + 1].x, chart.x.style) + "\n" + titled(chart.y, points[i].y)});
      bases[i] += points[i].y;
    }
  }
}

// Each label stands over its range.
void draw_ranges(const Chart& chart, const PlotFrame& frame, const Inks& inks, Drawing& drawing) {
  if (chart.series.empty()) return;
  const Series& series = chart.series.front();
  for (std::size_t i = 0; i < std::min(series.points.size(), chart.categories.size()); ++i) {
    const Point& point = series.points[i];
    if (!frame.across.shows(point.y) || !frame.across.shows(point.low) || !frame.across.shows(point.high)) continue;
    const double row = frame.up.range.high - static_cast<double>(i) - 0.5;
    const Position middle = frame.at(point.y, row);
    const double y = middle.y + caption_line / 2;
    const Rgb color = chart.winner == static_cast<int>(i) ? winner_color : series_color(0);
    const ShownCurrency shown(chart.y.currency);
    const std::string tip = point_tip(chart, series, i) + "\np10 to p90: " + styled(point.low, chart.y.style) + " to " +
                            styled(point.high, chart.y.style);
    drawing.emplace_back(Box{{frame.at(point.low, row).x, y - 4, frame.at(point.high, row).x, y + 4}, color, tip});
    drawing.emplace_back(Dot{{middle.x, y}, 7, color, tip});
    drawing.emplace_back(Dot{{middle.x, y}, 4, inks.paper, tip});
    const std::string label = fitted(point.label, frame.plot.width());
    const double half = caption_width(label) / 2;
    const double x = std::max(frame.plot.left + half, std::min(middle.x, frame.plot.right - half));
    drawing.emplace_back(Caption{{x, y - caption_line}, label, inks.text, Anchor::middle, false, true});
  }
}

bool is_wide(const Table& table) {
  constexpr double half_page = 440, padding = 20;
  double width = 0;
  for (std::size_t c = 0; c < table.columns.size(); ++c) {
    double column = caption_width(table.columns[c].title);
    for (const auto& row : table.rows) column = std::max(column, c < row.size() ? caption_width(row[c]) : 0);
    width += column + padding;
  }
  return width > half_page;
}

}  // namespace

Drawing draw(const Chart& chart, const Canvas& canvas) {
  if (chart.kind == ChartKind::network) return draw_network(chart, canvas);
  if (chart.kind == ChartKind::racks) return draw_racks(chart, canvas);
  if (chart.kind == ChartKind::ports) return draw_ports(chart, canvas);
  PlotFrame frame = frame_of(chart, canvas);
  Drawing drawing = std::move(frame.behind);
  if (chart.kind == ChartKind::timeline) {
    draw_spans(chart, frame, drawing);
  } else if (chart.kind == ChartKind::ranges) {
    draw_ranges(chart, frame, canvas.inks, drawing);
  } else if (chart.kind == ChartKind::stacked_steps) {
    draw_steps(chart, frame, drawing);
  } else if (has_rows(chart) || has_columns(chart)) {
    draw_bars(chart, frame, drawing);
  } else {
    draw_points(chart, frame, drawing);
  }
  drawing.insert(drawing.end(), frame.in_front.begin(), frame.in_front.end());
  return drawing;
}

bool is_wide(const Block& block) {
  if (const auto* table = std::get_if<Table>(&block)) return is_wide(*table);
  const auto* chart = std::get_if<Chart>(&block);
  if (chart == nullptr) return true;
  // Long names would leave the ranges no room.
  constexpr double longest_beside_another = 150;
  const auto is_long = [](const std::string& name) { return caption_width(name) > longest_beside_another; };
  if (chart->kind == ChartKind::ranges) return std::ranges::any_of(chart->categories, is_long);
  return is_diagram(*chart) && chart->kind != ChartKind::stacked_steps;
}

std::vector<bool> full_widths(const Page& page) {
  std::vector<bool> full(page.blocks.size(), true);
  for (std::size_t i = 0; i + 1 < full.size(); ++i) {
    if (full[i] && !is_wide(page.blocks[i]) && !is_wide(page.blocks[i + 1])) full[i] = full[i + 1] = false;
  }
  return full;
}

double natural_height(const Chart& chart) {
  if (chart.kind == ChartKind::racks) return racks_height(chart);
  if (chart.kind == ChartKind::ports) return std::max(380.0, ports_height(chart));
  if (chart.kind == ChartKind::ranges) return 60 + 42 * static_cast<double>(chart.categories.size());
  if (!has_rows(chart)) return chart.kind == ChartKind::network ? 380 : 280;
  return std::clamp((chart.series.size() > 3 ? 130 : 90) + 20 * static_cast<double>(chart.categories.size()), 170.0,
                    520.0);
}

double bar_share(const Chart& chart, const Area& plot) {
  const double thickest = has_rows(chart) ? 32 : 90;
  const std::size_t bars = chart.categories.size() * (chart.kind == ChartKind::bars ? chart.series.size() : 1);
  return std::min(0.72, thickest * static_cast<double>(bars) / (has_rows(chart) ? plot.height() : plot.width()));
}

std::string point_tip(const Chart& chart, const Series& series, std::size_t index) {
  const Point& point = series.points[index];
  std::string tip = series.name.empty() ? "" : series.name + "\n";
  if (!point.label.empty()) tip += point.label + "\n";
  const bool in_category = (has_rows(chart) || has_columns(chart)) && index < chart.categories.size();
  return tip + (in_category ? chart.categories[index] : titled(chart.x, point.x)) + "\n" + titled(chart.y, point.y);
}

}  // namespace flopcast::core
