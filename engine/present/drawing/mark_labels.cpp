#include "engine/present/drawing/mark_labels.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace flopcast::core {
namespace {

constexpr double ring = 5.5, label_gap = 8;

bool overlap(const Area& a, const Area& b) {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

Area around(Position centre, double reach) {
  return {centre.x - reach, centre.y - reach, centre.x + reach, centre.y + reach};
}

Position nearest_in(const Area& area, Position to) {
  return {std::clamp(to.x, area.left, area.right), std::clamp(to.y, area.top, area.bottom)};
}

double distance(Position a, Position b) { return std::hypot(a.x - b.x, a.y - b.y); }

// The points of the data, and more along the lines between them.
std::vector<Position> ink_of(const Chart& chart, const PlotFrame& frame) {
  std::vector<Position> ink;
  if (has_rows(chart) || has_columns(chart)) return ink;
  for (const Series& series : chart.series) {
    const std::size_t first = ink.size();
    for (const Point& point : series.points) {
      if (!frame.across.shows(point.x) || !frame.up.shows(point.y)) continue;
      const Position to = frame.at(point.x, point.y);
      const Position from = chart.kind == ChartKind::line && ink.size() > first ? ink.back() : to;
      const int steps = 1 + static_cast<int>(distance(from, to) / label_gap);
      for (int i = 1; i <= steps; ++i) {
        ink.push_back({std::lerp(from.x, to.x, 1.0 * i / steps), std::lerp(from.y, to.y, 1.0 * i / steps)});
      }
    }
  }
  return ink;
}

class LabelPlacer {
 public:
  LabelPlacer(const Chart& chart, const PlotFrame& frame) : plot_(frame.plot), ink_(ink_of(chart, frame)) {}

  void reserve(const Area& area) { taken_.push_back(area); }

  Area place(Position mark, double width) {
    Area best;
    double least = std::numeric_limits<double>::max();
    for (const double lines : {-0.9, 0.9, -1.9, 1.9, -2.9, 2.9, -3.9, 3.9, -5.4, 5.4}) {
      for (const double wanted : {mark.x + label_gap, mark.x - label_gap - width, mark.x - width / 2}) {
        const double left = std::max(plot_.left + 2, std::min(wanted, plot_.right - width));
        const double top = std::max(plot_.top - label_gap,
                                    std::min(mark.y + (lines - 0.5) * caption_line, plot_.bottom - caption_line));
        const Area area{left, top, left + width, top + caption_line - 2};
        if (const double cost = cost_of(area, mark); cost < least) {
          least = cost;
          best = area;
        }
      }
    }
    return taken_.emplace_back(best);
  }

 private:
  // In pixels of distance from the mark.
  double cost_of(const Area& area, Position mark) const {
    constexpr double hiding_a_label = 1e4, hiding_data = 25;
    const auto labels = std::ranges::count_if(taken_, [&](const Area& other) { return overlap(area, other); });
    const auto data = std::ranges::count_if(ink_, [&](Position point) { return overlap(area, around(point, 2)); });
    return distance(mark, nearest_in(area, mark)) + hiding_a_label * static_cast<double>(labels) +
           hiding_data * static_cast<double>(std::min<std::ptrdiff_t>(data, 50));
  }

  Area plot_;
  std::vector<Position> ink_;
  std::vector<Area> taken_;
};

Position position_of(const Point& mark, const Chart& chart, const PlotFrame& frame) {
  if (has_columns(chart)) return frame.plot.at(1, frame.up.share(mark.y));
  if (has_rows(chart)) return frame.plot.at(frame.across.share(chart.kind == ChartKind::timeline ? mark.x : mark.y), 1);
  return frame.at(mark.x, mark.y);
}

}  // namespace

void draw_marks(const Chart& chart, const Inks& inks, PlotFrame& frame) {
  if (chart.marks.empty() && chart.limits.empty()) return;
  const Area& plot = frame.plot;
  LabelPlacer placer(chart, frame);
  std::vector<std::pair<Position, std::string>> shown;
  for (const Point& mark : chart.marks) {
    const Position at = position_of(mark, chart, frame);
    if (!overlap(plot, around(at, 1))) continue;
    shown.emplace_back(at, mark.label);
    placer.reserve(around(at, ring));
  }
  for (const Limit& limit : chart.limits) {
    if (!frame.up.shows(limit.y)) continue;
    const Position start = plot.at(0, frame.up.share(limit.y));
    const std::string label = fitted(limit.label, plot.width());
    frame.in_front.emplace_back(Stroke{{start, {plot.right, start.y}}, limit_color, 1.6, true, limit.label});
    placer.reserve({plot.left, start.y - 1, plot.right, start.y + 1});
    frame.in_front.emplace_back(
        Caption{placer.place(start, caption_width(label)).at(0, 0.5), label, inks.text, Anchor::start, false, true});
  }
  for (const auto& [at, text] : shown) {
    const std::string label = fitted(text, plot.width());
    const Area place = placer.place(at, caption_width(label));
    if (has_columns(chart) || has_rows(chart)) {
      const Position end = has_rows(chart) ? Position{at.x, plot.bottom} : Position{plot.left, at.y};
      frame.in_front.emplace_back(Stroke{{at, end}, inks.text, 1.2, true, text});
    } else {
      const Position corner = nearest_in(place, at);
      if (distance(at, corner) > caption_line && !label.empty())
        frame.in_front.emplace_back(Stroke{{at, corner}, inks.muted});
      if (chart.kind != ChartKind::scatter) {  // where a ring would hide the colour of the point
        frame.in_front.emplace_back(Dot{at, ring, inks.text, text});
        frame.in_front.emplace_back(Dot{at, ring - 2, inks.paper, text});
      }
    }
    // The width is an estimate, so the label is pinned by the end nearest its mark.
    const bool leftward = place.right <= at.x;
    frame.in_front.emplace_back(Caption{place.at(leftward ? 1 : 0, 0.5), label, inks.text,
                                        leftward ? Anchor::end : Anchor::start, false, true});
  }
}

}  // namespace flopcast::core
