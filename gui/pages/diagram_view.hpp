#pragma once
#include <QWidget>

#include "engine/present/drawing/plot_frame.hpp"
#include "gui/qt_text.hpp"

namespace flopcast::gui {

// A chart that is painted as its Drawing. A timeline zooms with Ctrl and the wheel, pans by dragging and resets on a
// double click.
class DiagramView : public QWidget {
 public:
  explicit DiagramView(Chart chart);

  // Keeps still the moment that is `pivot` of the way across the plot.
  void zoom(double factor, double pivot = 0.5);
  AxisRange shown() const { return zoom_.value_or(whole_); }

 private:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;

  Canvas canvas() const;
  double share_across(double x) const;
  void show_part(double start, double length);

  Chart chart_;
  AxisRange whole_;
  std::optional<AxisRange> zoom_;
  double grabbed_at_ = 0;
};

}  // namespace flopcast::gui
