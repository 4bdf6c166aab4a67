#include "engine/present/drawing/plot_frame.hpp"

#include <algorithm>
#include <cmath>

#include "engine/present/drawing/mark_labels.hpp"

namespace flopcast::core {
namespace {

constexpr double gap = 6;

double widest(const std::vector<std::string>& texts) {
  double width = 0;
  for (const std::string& text : texts) width = std::max(width, caption_width(text));
  return width;
}

double widest(const std::vector<AxisTick>& ticks) {
  double width = 0;
  for (const AxisTick& tick : ticks) width = std::max(width, caption_width(tick.label));
  return width;
}

AxisScale category_scale(const Chart& chart) {
  return {{0, static_cast<double>(std::max<std::size_t>(chart.categories.size(), 1))}};
}

// Names a few columns whole where there are too many to name them all. Returns the names' height.
double draw_columns(const Chart& chart, const Area& plot, const Inks& inks, Drawing& drawing) {
  const std::size_t count = chart.categories.size();
  const double slot = plot.width() / category_scale(chart).range.high;
  const double wanted = std::min(widest(chart.categories), 90.0) + gap;
  const auto stride = static_cast<std::size_t>(count <= 10 ? 1 : std::ceil(wanted / slot));
  std::size_t most_lines = 1;
  for (std::size_t i = 0; i < count; i += stride) {
    Position at{plot.left + (static_cast<double>(i) + 0.5) * slot, plot.bottom + 2 * gap};
    const std::vector<std::string> lines = wrapped(chart.categories[i], static_cast<double>(stride) * slot - 2);
    for (const std::string& line : lines) {
      if (at.x + caption_width(line) / 2 <= plot.right + 2 * gap) drawing.emplace_back(Caption{at, line, inks.muted});
      at.y += caption_line - 2;
    }
    most_lines = std::max(most_lines, lines.size());
  }
  return static_cast<double>(most_lines) * caption_line;
}

void draw_rows(const Chart& chart, const Area& plot, double room, const Inks& inks, Drawing& drawing) {
  const double slot = plot.height() / category_scale(chart).range.high;
  const auto stride = static_cast<std::size_t>(std::ceil(caption_size / slot));
  for (std::size_t i = 0; i < chart.categories.size(); i += stride) {
    const Position at{plot.left - gap, plot.top + (static_cast<double>(i) + 0.5) * slot};
    drawing.emplace_back(Caption{at, fitted(chart.categories[i], room), inks.text, Anchor::end});
  }
}

void draw_grid(const Canvas& canvas, PlotFrame& frame) {
  const Area& plot = frame.plot;
  const Inks& inks = canvas.inks;
  for (const AxisTick& tick : frame.up.ticks) {
    const double y = plot.at(0, frame.up.share(tick.value)).y;
    frame.behind.emplace_back(Stroke{{{plot.left, y}, {plot.right, y}}, tick.value == 0 ? inks.muted : inks.grid});
    frame.behind.emplace_back(Caption{{plot.left - gap, y}, tick.label, inks.muted, Anchor::end});
  }
  for (const AxisTick& tick : frame.across.ticks) {
    const double x = plot.at(frame.across.share(tick.value), 0).x;
    const double last = canvas.width - caption_width(tick.label) / 2;
    frame.behind.emplace_back(Stroke{{{x, plot.top}, {x, plot.bottom}}, tick.value == 0 ? inks.muted : inks.grid});
    frame.behind.emplace_back(Caption{{std::min(x, last), plot.bottom + 2 * gap}, tick.label, inks.muted});
  }
}

bool has_values_across(const Chart& chart) {
  return chart.kind == ChartKind::horizontal_bars || chart.kind == ChartKind::ranges;
}

AxisScale across_scale(const Chart& chart, const Canvas& canvas, double width) {
  if (has_columns(chart)) return category_scale(chart);
  const auto most_ticks = static_cast<int>(width / 70);
  if (has_values_across(chart)) return y_scale(chart, most_ticks);
  return canvas.zoom ? scale_over(*canvas.zoom, chart.x, most_ticks) : x_scale(chart, most_ticks);
}

}  // namespace

double draw_series_legend(const Chart& chart, const Canvas& canvas, Drawing& drawing) {
  if (chart.series.size() < 2) return 0;
  Position at{0, caption_line / 2};
  for (std::size_t i = 0; i < chart.series.size(); ++i) {
    const std::string name = fitted(chart.series[i].name, canvas.width - 3 * gap);
    if (name.empty()) continue;
    const double width = 2.5 * gap + caption_width(name);
    if (at.x > 0 && at.x + width > canvas.width) at = {0, at.y + caption_line + 2};
    drawing.emplace_back(Box{{at.x, at.y - 5, at.x + 10, at.y + 5}, series_color(i), chart.series[i].name});
    drawing.emplace_back(Caption{{at.x + 2.5 * gap, at.y}, name, canvas.inks.text, Anchor::start});
    at.x += width + 2.5 * gap;
  }
  return at.y + caption_line / 2;
}

bool has_rows(const Chart& chart) { return has_values_across(chart) || chart.kind == ChartKind::timeline; }

bool has_columns(const Chart& chart) { return chart.kind == ChartKind::bars || chart.kind == ChartKind::stacked_bars; }

PlotFrame frame_of(const Chart& chart, const Canvas& canvas) {
  const Inks& inks = canvas.inks;
  const std::string& bottom_title =
      chart.kind == ChartKind::ranges ? chart.note : (has_values_across(chart) ? chart.y : chart.x).title;
  const std::string side_title = has_rows(chart) ? "" : chart.y.title;
  PlotFrame frame;
  Area& plot = frame.plot;
  plot.top = draw_series_legend(chart, canvas, frame.behind) + 2 * gap;
  frame.up =
      has_rows(chart) ? category_scale(chart) : y_scale(chart, static_cast<int>((canvas.height - plot.top) / 36));
  const double room =
      has_rows(chart) ? std::min(widest(chart.categories), 0.45 * canvas.width) : widest(frame.up.ticks);
  plot.left = room + 1.5 * gap + (side_title.empty() ? 0 : caption_line + gap);
  plot.right = std::max(plot.left + 1, canvas.width - 2 * gap);
  frame.across = across_scale(chart, canvas, plot.width());

  Drawing trial;
  const double labels = has_columns(chart) ? draw_columns(chart, plot, inks, trial) : caption_line;
  plot.bottom = std::max(plot.top + 1, canvas.height - labels - gap - (bottom_title.empty() ? 0 : caption_line + 2));

  draw_grid(canvas, frame);
  if (has_columns(chart)) draw_columns(chart, plot, inks, frame.behind);
  if (has_rows(chart)) draw_rows(chart, plot, room, inks, frame.behind);
  const double title_x = std::min(plot.at(0.5, 0).x, canvas.width - caption_width(bottom_title) / 2);
  frame.behind.emplace_back(Caption{{std::max(title_x, canvas.width / 2), canvas.height - caption_line / 2},
                                    fitted(bottom_title, canvas.width),
                                    inks.muted});
  frame.behind.emplace_back(Caption{{caption_line / 2, plot.at(0, 0.5).y},
                                    fitted(side_title, plot.height() + 4 * gap),
                                    inks.muted,
                                    Anchor::middle,
                                    true});
  draw_marks(chart, inks, frame);
  return frame;
}

}  // namespace flopcast::core
