#include "gui/pdf/strips.hpp"

#include <QPainter>
#include <cmath>
#include <numeric>
#include <span>

#include "engine/present/drawing/chart_drawing.hpp"
#include "gui/pages/painting.hpp"

namespace flopcast::gui {
namespace {

struct Lettering {
  int size = 14;
  bool bold = false;
  Rgb ink = light_inks.text;
  Qt::Alignment alignment = Qt::AlignLeft;

  void set_on(QPainter& painter) const {
    QFont font = caption_font();
    font.setPixelSize(size);
    font.setBold(bold);
    painter.setFont(font);
    painter.setPen(QColor(ink));
  }
};

// Wrapped between `left` and `right`, below `top`.
Strip text_strip(const std::string& words, const Lettering& style, double left, double right, QPainter& painter,
                 double top = 0) {
  constexpr double endless = 1e6;
  QTextOption option(style.alignment);
  option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
  const QRectF room(left, top, right - left, endless);
  const QString text = qt(words);
  style.set_on(painter);
  return {top + painter.boundingRect(room, text, option).height(), [=](QPainter& on) {
            style.set_on(on);
            on.drawText(room, text, option);
          }};
}

Strip overlay_of(std::vector<Strip> layers, double space_below) {
  double height = 0;
  for (const Strip& layer : layers) height = std::max(height, layer.height);
  return {height + space_below, [layers = std::move(layers)](QPainter& on) {
            for (const Strip& layer : layers) layer.paint(on);
          }};
}

Strip patch_of(const QRectF& area, Rgb color) {
  return {area.bottom(), [=](QPainter& on) { on.fillRect(area, QColor(color)); }};
}

// With a bar down its side, as a verdict and a finding have.
Strip barred_text(const std::string& words, int size, Rgb bar, Rgb fill, double width, QPainter& painter) {
  constexpr double padding = 7;
  const Strip text = text_strip(words, {size}, 16, width - 12, painter, padding);
  const double height = text.height + padding;
  return overlay_of({patch_of({0, 0, width, height}, fill), patch_of({0, 0, 4, height}, bar), text}, 6);
}

// The window's painter gives a halo the theme's colour, so here a patch of paper stands in for it.
Drawing on_white_paper(const Drawing& drawing, QPainter& painter) {
  painter.setFont(caption_font());
  Drawing shapes;
  for (Primitive shape : drawing) {
    if (auto* caption = std::get_if<Caption>(&shape);
        caption != nullptr && std::exchange(caption->haloed, false) && !caption->upward) {
      const double width = painter.fontMetrics().horizontalAdvance(qt(caption->text));
      const double left = caption->at.x - width * static_cast<int>(caption->anchor) / 2, half = caption_size / 2;
      shapes.emplace_back(
          Box{{left - 1, caption->at.y - half, left + width + 1, caption->at.y + half}, light_inks.paper});
    }
    shapes.push_back(std::move(shape));
  }
  return shapes;
}

constexpr double cell_padding = 6;

// What each column needs to break no word, and to break no line.
struct ColumnNeeds {
  std::vector<double> least, most;
};

ColumnNeeds column_needs(const std::vector<std::vector<std::string>>& rows, std::size_t count, QPainter& painter) {
  constexpr double longest_word = 220;  // a longer one is an address or a command, and may be broken
  const QFontMetricsF metrics(painter.font(), painter.device());
  const auto room_for = [&](const QString& text) {
    return std::ceil(metrics.horizontalAdvance(text)) + 2 * cell_padding + 2;
  };
  ColumnNeeds needs{std::vector<double>(count), std::vector<double>(count)};
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < std::min(count, row.size()); ++i) {
      const QString text = qt(row[i]);
      needs.most[i] = std::max(needs.most[i], room_for(text));
      // A figure stays with its unit.
      constexpr int longest_figure = 10;
      for (const QString& word : text.size() <= longest_figure ? QStringList{text} : text.split(' '))
        needs.least[i] = std::max(needs.least[i], std::min(longest_word, room_for(word)));
    }
  }
  return needs;
}

double total_width(const std::vector<double>& widths) { return std::accumulate(widths.begin(), widths.end(), 0.0); }

// As a browser shares them out.
std::vector<double> column_widths(const ColumnNeeds& needs, double width) {
  const double least = total_width(needs.least), most = total_width(needs.most);
  std::vector<double> widths(needs.most.size());
  for (std::size_t i = 0; i < widths.size(); ++i) {
    widths[i] = most <= width    ? needs.most[i] * width / most
                : least >= width ? needs.least[i] * width / least
                                 : std::lerp(needs.least[i], needs.most[i], (width - least) / (most - least));
  }
  return widths;
}

struct StripMaker {
  double width;
  QPainter& painter;

  std::vector<Strip> heading(const std::string& title) const {
    if (title.empty()) return {};
    return {title_strip(title, 14, width, painter)};
  }

  Strips operator()(const Paragraph& paragraph) const {
    if (paragraph.verdict) return {{}, {barred_text(paragraph.text, 16, 0x0072b2, 0xeaf4fa, width, painter)}};
    return {{}, {text_strip(paragraph.text, {}, 0, width, painter)}};
  }

  Strips operator()(const Findings& findings) const {
    Strips strips;
    for (const Finding& finding : findings) {
      const bool error = finding.severity == Severity::error;
      const Rgb bar = error ? 0xd55e00 : finding.severity == Severity::warning ? 0xe69f00 : 0x8c939d;
      QString text = qt(name_of(finding.severity)) + ": " + qt(finding.message);
      text[0] = text[0].toUpper();
      strips.body.push_back(
          barred_text(text.toStdString(), 13, bar, error ? 0xfdf0e7 : light_inks.paper, width, painter));
    }
    return strips;
  }

  Strips operator()(const Figures& figures) const {
    constexpr double narrowest = 150, gap = 10;
    const int count = static_cast<int>(figures.size()), most = std::max(1, static_cast<int>(width / narrowest));
    const int rows = (count + most - 1) / most;
    Strips strips;
    for (int row = 0; row < rows; ++row) {
      const int columns = (count + rows - 1) / rows;
      const double pitch = (width + gap) / columns;
      std::vector<Strip> layers;
      for (int i = row * columns; i < std::min(count, (row + 1) * columns); ++i) {
        const double left = pitch * (i % columns), right = left + pitch - gap;
        const auto below = [&](const std::string& text, const Lettering& style, double top) {
          return layers.emplace_back(text_strip(text, style, left, right, painter, top)).height;
        };
        layers.push_back(patch_of({left, 0, right - left, 2}, light_inks.grid));
        const Lettering small{12, false, light_inks.muted};
        below(figures[i].note, small, below(figures[i].value, {18, true}, below(figures[i].label, small, 7)));
      }
      strips.body.push_back(overlay_of(std::move(layers), gap));
    }
    return strips;
  }

  Strips operator()(const Chart& chart) const {
    const double height = natural_height(chart);
    const Strip picture{height, [drawing = on_white_paper(draw(chart, {width, height}), painter)](QPainter& on) {
                          paint(on, drawing);
                        }};
    return {heading(chart.title), {picture}};
  }

  Strips operator()(const Table& table) const {
    constexpr int usual_size = 12, smallest_size = 7;
    std::vector<std::vector<std::string>> rows(1);
    for (const Column& column : table.columns) rows.front().push_back(column.title);
    rows.insert(rows.end(), table.rows.begin(), table.rows.end());
    for (std::size_t row = 0; row < rows.size(); ++row) {
      for (std::size_t column = 0; column < rows[row].size(); ++column)
        rows[row][column].insert(0, table.star(row > 0 ? std::optional(row - 1) : std::nullopt, column));
    }
    Lettering style{usual_size + 1};
    ColumnNeeds needs;
    do {
      --style.size;
      style.set_on(painter);
      needs = column_needs(rows, table.columns.size(), painter);
    } while (total_width(needs.least) > width && style.size > smallest_size);
    const std::vector<double> widths = column_widths(needs, width);

    const auto row_strip = [&](const std::vector<std::string>& cells, Rgb ink, Rgb rule) {
      std::vector<Strip> layers;
      double left = 0;
      for (std::size_t i = 0; i < std::min(cells.size(), widths.size()); left += widths[i++]) {
        const Lettering look{style.size, false, ink, table.columns[i].numeric ? Qt::AlignRight : Qt::AlignLeft};
        layers.push_back(text_strip(cells[i], look, left + cell_padding, left + widths[i] - cell_padding, painter, 3));
      }
      const Strip text = overlay_of(std::move(layers), 3);
      return overlay_of({text, patch_of({0, text.height, width, 1}, rule)}, 0);
    };
    Strips strips{heading(table.title)};
    if (std::ranges::any_of(rows.front(), [](const std::string& title) { return !title.empty(); }))
      strips.heading.push_back(row_strip(rows.front(), light_inks.muted, light_inks.muted));
    for (const auto& row : std::span(rows).subspan(1))
      strips.body.push_back(row_strip(row, light_inks.text, light_inks.grid));
    return strips;
  }
};

}  // namespace

double height_of(const std::vector<Strip>& strips) {
  double height = 0;
  for (const Strip& strip : strips) height += strip.height;
  return height;
}

Strips strips_of(const Block& block, double width, QPainter& painter) {
  return std::visit(StripMaker{width, painter}, block);
}

Strip title_strip(const std::string& text, int font_size, double width, QPainter& painter) {
  return overlay_of({text_strip(text, {font_size, true}, 0, width, painter)}, font_size / 2.0);
}

}  // namespace flopcast::gui
