#include "gui/pdf/pdf_report.hpp"

#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>

#include "engine/present/drawing/chart_drawing.hpp"
#include "gui/pages/painting.hpp"
#include "gui/pdf/strips.hpp"
#include "models/scenario/resolved.hpp"

namespace flopcast::gui {
namespace {

// Pours strips down the sheets, and turns to a new one rather than cut a strip.
class SheetFlow {
 public:
  SheetFlow(QPdfWriter& writer, QString footer)
      : writer_(writer),
        painter_(&writer),
        footer_(std::move(footer)),
        width_(writer.width()),
        depth_(writer.height() - footer_room) {
    paint_footer();
  }

  // It waits for what follows, so as not to end a sheet.
  void add_title(const std::string& text, int size) {
    if (!text.empty()) titles_.push_back(title_strip(text, size, width_, painter_));
  }

  void add_page(const Page& page) {
    if (y_ > 0) y_ += gap;
    add_title(page.title, 20);
    const std::vector<bool> full = full_widths(page);
    for (std::size_t i = 0; i < page.blocks.size(); ++i) {
      if (!full[i] && i + 1 < page.blocks.size() && !full[i + 1] && add_pair(page.blocks[i], page.blocks[i + 1])) {
        ++i;
      } else {
        add_block(strips_of(page.blocks[i], width_, painter_));
      }
      y_ += gap;
    }
  }

  void turn() {
    writer_.newPage();
    ++number_;
    y_ = 0;
    paint_footer();
  }

 private:
  static constexpr double gap = 20, footer_room = 36;

  // False if either is too long to stand whole beside the other.
  bool add_pair(const Block& left, const Block& right) {
    const double half = (width_ - gap) / 2;
    const std::array<Strips, 2> pair{strips_of(left, half, painter_), strips_of(right, half, painter_)};
    double height = 0;
    for (const Strips& each : pair) height = std::max(height, height_of(each.heading) + height_of(each.body));
    if (height > depth_ * 2 / 3) return false;
    make_room(height);
    const double top = y_;
    for (int side = 0; side < 2; ++side) {
      y_ = top;
      for (const Strip& strip : pair[side].heading) put(strip, side * (half + gap));
      for (const Strip& strip : pair[side].body) put(strip, side * (half + gap));
    }
    y_ = top + height;
    return true;
  }

  void add_block(const Strips& strips) {
    // A short block stays whole, and a long one starts with enough to be worth its heading.
    const double whole = height_of(strips.body), first = strips.body.empty() ? 0 : strips.body.front().height;
    make_room(height_of(strips.heading) + std::max(first, whole < depth_ / 4 ? whole : depth_ / 10));
    for (const Strip& strip : strips.heading) put(strip);
    for (const Strip& row : strips.body) {
      if (&row != &strips.body.front() && y_ + row.height > depth_) {
        turn();
        for (const Strip& strip : strips.heading) put(strip);
      }
      put(row);
    }
  }

  void make_room(double height) {
    if (y_ > 0 && y_ + height_of(titles_) + height > depth_) turn();
    for (const Strip& title : std::exchange(titles_, {})) put(title);
  }

  // A strip that is taller than a sheet is made smaller.
  void put(const Strip& strip, double x = 0) {
    const double room = std::max(depth_ - y_, 1.0), scale = strip.height > room ? room / strip.height : 1;
    painter_.save();
    painter_.translate(x, y_);
    painter_.scale(scale, scale);
    strip.paint(painter_);
    painter_.restore();
    y_ += scale * strip.height;
  }

  void paint_footer() {
    const QRectF area(0, depth_, width_, footer_room);
    painter_.setFont(caption_font());
    painter_.setPen(QColor(light_inks.muted));
    painter_.drawText(area, Qt::AlignLeft | Qt::AlignBottom, footer_);
    painter_.drawText(area, Qt::AlignRight | Qt::AlignBottom, QString::number(number_));
  }

  QPdfWriter& writer_;
  QPainter painter_;
  QString footer_;
  double width_, depth_, y_ = 0;
  int number_ = 1;
  std::vector<Strip> titles_;
};

void print_outcome(const Outcome& outcome, QPdfWriter& writer, const Context& context) {
  QString footer = "Simulated by Flopcast " + qt(program_version());
  if (outcome.scenario) footer += ", with the catalog of " + qt(outcome.scenario->library->catalog.version());
  SheetFlow sheets(writer, footer + ".");
  sheets.add_title(outcome.answer.title, 26);
  for (const Page& page : outcome.answer.pages) {
    context.throw_if_cancelled();
    sheets.add_page(page);
  }
  if (!outcome.scenario) return;
  sheets.turn();
  sheets.add_page(assumptions_of(*outcome.scenario));
}

}  // namespace

std::string pdf_report(const Outcome& outcome, const Context& context) {
  // Across A4 that makes about as many pixels as the HTML report has, for which charts are laid out.
  constexpr int dots_per_inch = 132;
  QBuffer buffer;
  buffer.open(QIODevice::WriteOnly);
  QPdfWriter writer(&buffer);
  writer.setTitle(qt(outcome.answer.title));
  writer.setCreator("Flopcast " + qt(program_version()));
  writer.setResolution(dots_per_inch);
  writer.setPageLayout({QPageSize(QPageSize::A4), QPageLayout::Portrait, {14, 16, 14, 10}, QPageLayout::Millimeter});
  print_outcome(outcome, writer, context);
  return buffer.data().toStdString();
}

}  // namespace flopcast::gui
