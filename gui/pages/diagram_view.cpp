#include "gui/pages/diagram_view.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>
#include <cmath>

#include "engine/present/drawing/chart_drawing.hpp"
#include "gui/pages/painting.hpp"
#include "gui/theme.hpp"

namespace flopcast::gui {

DiagramView::DiagramView(Chart chart) : chart_(std::move(chart)), whole_(x_scale(chart_, 2).range) {
  setObjectName(chart_.kind == ChartKind::timeline ? "timeline"
                : chart_.kind == ChartKind::racks  ? "racks"
                : chart_.kind == ChartKind::ranges ? "ranges"
                                                   : "diagram");
}

Canvas DiagramView::canvas() const { return {1.0 * width(), 1.0 * height(), current_inks(), zoom_}; }

double DiagramView::share_across(double x) const {
  const Area plot = frame_of(chart_, canvas()).plot;
  return (x - plot.left) / plot.width();
}

void DiagramView::zoom(double factor, double pivot) {
  constexpr double closest = 1e-6;
  const double whole = whole_.high - whole_.low, before = shown().high - shown().low;
  const double length = std::clamp(before / factor, closest * whole, whole);
  show_part(shown().low + pivot * (before - length), length);
}

void DiagramView::show_part(double start, double length) {
  start = std::max(whole_.low, std::min(start, whole_.high - length));
  zoom_ = {start, start + length};
  update();
}

bool DiagramView::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const std::string tip = tip_at(draw(chart_, canvas()), help->pos());
  QToolTip::showText(help->globalPos(), tip.empty() ? "" : literal(tip), this);
  return true;
}

void DiagramView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  paint(painter, draw(chart_, canvas()));
}

void DiagramView::wheelEvent(QWheelEvent* event) {
  constexpr double doubling_turn = 240;
  if (chart_.kind != ChartKind::timeline || !event->modifiers().testFlag(Qt::ControlModifier)) return event->ignore();
  zoom(std::exp2(event->angleDelta().y() / doubling_turn), std::clamp(share_across(event->position().x()), 0.0, 1.0));
}

void DiagramView::mousePressEvent(QMouseEvent* event) { grabbed_at_ = event->position().x(); }

void DiagramView::mouseMoveEvent(QMouseEvent* event) {
  if (!zoom_) return;
  const double length = zoom_->high - zoom_->low;
  const double x = event->position().x();
  show_part(zoom_->low - (share_across(x) - share_across(grabbed_at_)) * length, length);
  grabbed_at_ = x;
}

void DiagramView::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
  zoom_.reset();
  update();
}

}  // namespace flopcast::gui
