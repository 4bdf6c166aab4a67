#include "engine/present/drawing/rack_drawing.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "models/base/numbers.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

constexpr double legend_height = 26, scale_width = 34, widest_rack = 220, rack_gap = 8;
constexpr double below_racks = 3 * caption_line + 4;
// A device of one rack unit has just room for its name.
constexpr double lowest_named = 11,
                 unit_height = 9;  // a whole rack fits a small window, and 1U names need a taller one

void draw_legend(const Chart& chart, const Inks& inks, Drawing& drawing) {
  constexpr double swatch = 10, y = caption_line / 2;
  double x = scale_width;
  for (int index = 0; index < count_of(chart.series); ++index) {
    if (std::ranges::count(chart.spans, index, &Span::series) == 0) continue;
    drawing.emplace_back(Box{{x, y - swatch / 2, x + swatch, y + swatch / 2}, series_color(index)});
    drawing.emplace_back(Caption{{x + swatch + 4, y}, chart.series[index].name, inks.text, Anchor::start});
    x += 3 * swatch + caption_width(chart.series[index].name);
  }
}

// Names differ at their ends, so they lose their first words.
std::string_view tail_of(std::string_view name, double width) {
  while (caption_width(name) > width && name.find('-') != name.npos) name.remove_prefix(name.find('-') + 1);
  return name;
}

}  // namespace

double racks_height(const Chart& chart) {
  return legend_height + below_racks + unit_height * (chart.marks.empty() ? 0 : chart.marks.front().y);
}

Drawing draw_racks(const Chart& chart, const Canvas& canvas) {
  Drawing drawing;
  if (chart.categories.empty() || chart.marks.empty()) return drawing;
  draw_legend(chart, canvas.inks, drawing);
  const double units = chart.marks.front().y, bottom = canvas.height - below_racks;
  const double slot = std::min(widest_rack, (canvas.width - scale_width) / count_of(chart.categories));
  const double left = scale_width + (canvas.width - scale_width - slot * count_of(chart.categories)) / 2;
  const auto level = [&](double unit) { return bottom - unit / units * (bottom - legend_height); };
  const auto area = [&](int rack, double from, double to, double inset) {
    return Area{left + rack * slot + inset, level(to), left + (rack + 1) * slot - rack_gap - inset, level(from)};
  };
  for (const double unit : {1.0, units}) {
    drawing.emplace_back(
        Caption{{left - 4, level(unit - 0.5)}, fmt::format("{:g}U", unit), canvas.inks.muted, Anchor::end});
  }
  for (int rack = 0; rack < count_of(chart.categories); ++rack) {
    const Area frame = area(rack, 0, units, 0);
    drawing.emplace_back(Box{frame, canvas.inks.grid, chart.categories[rack]});
    Position at{frame.at(0.5, 0).x, bottom + 4 - caption_line / 2};
    for (const std::string_view line : split(chart.categories[rack], '\n')) {
      const bool first = at.y < bottom;
      at.y += caption_line;
      drawing.emplace_back(Caption{at, fitted(line, slot - 2), first ? canvas.inks.text : canvas.inks.muted});
    }
  }
  for (const Span& span : chart.spans) {
    Area box = area(span.row, span.start, span.end, 3);
    box.top += std::min(1.0, box.height() / 4);
    const Rgb color = series_color(span.series);
    drawing.emplace_back(Box{box, color, fmt::format("{}\nU{:g} to U{:g}", span.label, span.start + 1, span.end)});
    if (box.height() >= lowest_named)
      drawing.emplace_back(
          Caption{box.at(0.5, 0.5), fitted(tail_of(span.label, box.width() - 2), box.width() - 2), ink_on(color)});
  }
  return drawing;
}

}  // namespace flopcast::core
