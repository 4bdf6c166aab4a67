#include "gui/pages/plot_view.hpp"

#include <QBarSeries>
#include <QBarSet>
#include <QCategoryAxis>
#include <QChartView>
#include <QGraphicsLayout>
#include <QHorizontalStackedBarSeries>
#include <QLegend>
#include <QLineSeries>
#include <QMouseEvent>
#include <QScatterSeries>
#include <QStackedBarSeries>
#include <QToolTip>
#include <cmath>

#include "engine/present/drawing/chart_drawing.hpp"
#include "engine/present/drawing/mark_labels.hpp"
#include "gui/pages/painting.hpp"
#include "gui/theme.hpp"
#include "models/base/format.hpp"

namespace flopcast::gui {
namespace {

// Qt Charts takes every text as markup.
QString chart_markup(std::string_view text) { return qt(text).toHtmlEscaped(); }

// An axis of categories is the only one that takes labels such as $5M or 1 GiB.
QCategoryAxis* plain_axis(std::string_view title, bool has_grid) {
  const Inks inks = current_inks();
  auto* axis = new QCategoryAxis;
  axis->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
  axis->setTruncateLabels(false);
  axis->setLabelsFont(caption_font());
  axis->setLabelsColor(QColor(inks.muted));
  axis->setTitleFont(caption_font());
  axis->setTitleBrush(QColor(inks.muted));
  axis->setTitleText(chart_markup(title));
  axis->setLineVisible(false);
  axis->setGridLineVisible(has_grid);
  axis->setGridLineColor(QColor(inks.grid));
  return axis;
}

void set_ticks(QCategoryAxis& axis, AxisRange range, const std::vector<AxisTick>& ticks) {
  for (const QString& label : axis.categoriesLabels()) axis.remove(label);
  axis.setStartValue(range.low);
  for (const AxisTick& tick : ticks) {
    QString label = chart_markup(tick.label).replace('\n', "<br>");
    while (axis.categoriesLabels().contains(label)) label += ' ';  // Qt drops a label that repeats
    axis.append(label, tick.value);
  }
  axis.setRange(range.low, range.high);
}

// Points are plotted by their share of each axis, which makes a logarithmic one like any other.
void set_shares(QCategoryAxis& axis, AxisScale scale) {
  for (AxisTick& tick : scale.ticks) tick.value = scale.share(tick.value);
  set_ticks(axis, {0, 1}, scale.ticks);
}

class PlotView : public QChartView {
 public:
  PlotView(Chart plotted, OnPick on_pick)
      : data_(std::move(plotted)),
        on_pick_(std::move(on_pick)),
        across_(plain_axis((has_rows(data_) ? data_.y : data_.x).title, !has_columns(data_))),
        up_(plain_axis(has_rows(data_) ? "" : data_.y.title, !has_rows(data_))) {
    setObjectName("plot");
    setRenderHint(QPainter::Antialiasing);
    setBackgroundBrush(QColor(current_inks().paper));
    setMouseTracking(true);
    setFocusPolicy(Qt::NoFocus);
    chart()->setBackgroundVisible(false);
    chart()->layout()->setContentsMargins(0, 0, 0, 0);
    chart()->addAxis(across_, Qt::AlignBottom);
    chart()->addAxis(up_, Qt::AlignLeft);
    fit_scales();
    has_rows(data_) || has_columns(data_) ? add_bars() : add_points();
    chart()->legend()->hide();  // it cuts long names short
    connect(chart(), &QChart::plotAreaChanged, this, [this] { follow_plot_area(); });
  }

 private:
  struct Hit {
    const Series* series = nullptr;
    std::size_t index = 0;
  };

  void fit_scales() {
    const int across = width() / 85, up = height() / 45;
    frame_.across = has_rows(data_) ? y_scale(data_, across) : x_scale(data_, across);
    frame_.up = y_scale(data_, up);
  }

  void label_axes() {
    if (bars_ == nullptr) {
      set_shares(*across_, frame_.across);
      return set_shares(*up_, frame_.up);
    }
    const auto count = static_cast<double>(data_.categories.size());
    std::vector<AxisTick> names;
    for (std::size_t place = 0; place < data_.categories.size(); ++place) {
      const std::string& name = data_.categories[category_at(place)];
      const double room = has_rows(data_) ? 0.45 * width() : 0.8 * width() / std::min(count, 10.0);
      names.push_back(
          {static_cast<double>(place), has_rows(data_) ? fitted(name, room) : joined(wrapped(name, room), "\n")});
    }
    const AxisScale& values = has_rows(data_) ? frame_.across : frame_.up;
    set_ticks(has_rows(data_) ? *up_ : *across_, {-0.5, count - 0.5}, names);
    set_ticks(has_rows(data_) ? *across_ : *up_, values.range, values.ticks);
  }

  void follow_plot_area() {
    const QRectF area = chart()->plotArea();
    if (area.isEmpty()) return;
    frame_.plot = {area.left(), area.top(), area.right(), area.bottom()};
    frame_.in_front.clear();
    draw_marks(data_, current_inks(), frame_);
    if (bars_ != nullptr) bars_->setBarWidth(bar_share(data_, frame_.plot));
  }

  void add_series(QAbstractSeries* series) {
    chart()->addSeries(series);
    series->attachAxis(across_);
    series->attachAxis(up_);
  }

  QXYSeries* styled_series(std::size_t index) const {
    const Series& series = data_.series[index];
    const QColor color(series_color(index));
    if (data_.kind == ChartKind::line && series.points.size() > 1) {
      auto* line = new QLineSeries;
      line->setPen(QPen(color, 2, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
      return line;
    }
    auto* dots = new QScatterSeries;
    dots->setColor(color);
    dots->setBorderColor(color);
    dots->setMarkerSize(2 * point_radius(series));
    return dots;
  }

  void add_points() {
    for (std::size_t s = 0; s < data_.series.size(); ++s) {
      QList<QPointF> shares;
      for (const Point& point : data_.series[s].points) {
        if (!frame_.across.shows(point.x) || !frame_.up.shows(point.y)) continue;
        shares.emplaceBack(frame_.across.share(point.x), frame_.up.share(point.y));
      }
      QXYSeries* series = styled_series(s);
      series->replace(shares);
      add_series(series);
    }
  }

  // Qt counts rows from the bottom.
  std::size_t category_at(std::size_t place) const {
    return has_rows(data_) ? data_.categories.size() - 1 - place : place;
  }

  QBarSet* bar_set(std::size_t index) {
    const Series& series = data_.series[index];
    auto* set = new QBarSet(chart_markup(series.name));
    set->setColor(QColor(series_color(index)));
    set->setBorderColor(Qt::transparent);
    for (std::size_t place = 0; place < data_.categories.size(); ++place) {
      const std::size_t i = category_at(place);
      set->append(i < series.points.size() && std::isfinite(series.points[i].y) ? series.points[i].y : 0);
    }
    connect(set, &QBarSet::hovered, this, [this, &series](bool inside, int place) {
      show_tip({inside && category_at(place) < series.points.size() ? &series : nullptr, category_at(place)});
    });
    return set;
  }

  QAbstractBarSeries* empty_bars() const {
    if (has_rows(data_)) return new QHorizontalStackedBarSeries;
    if (data_.kind == ChartKind::stacked_bars) return new QStackedBarSeries;
    return new QBarSeries;
  }

  void add_bars() {
    bars_ = empty_bars();
    for (std::size_t s = 0; s < data_.series.size(); ++s) bars_->append(bar_set(s));
    add_series(bars_);
  }

  // Lines are too thin to point at, so the nearest point answers.
  Hit nearest_point(const QPointF& position) const {
    Hit hit;
    double least = 30;
    for (const Series& series : data_.series) {
      for (std::size_t i = 0; i < series.points.size(); ++i) {
        const Position spot = frame_.at(series.points[i].x, series.points[i].y);
        const double distance = std::hypot(spot.x - position.x(), spot.y - position.y());
        if (!(distance < least)) continue;
        least = distance;
        hit = {&series, i};
      }
    }
    return hit;
  }

  int row_of(const Hit& hit) const {
    return hit.series != nullptr && on_pick_ ? hit.series->points[hit.index].row : -1;
  }

  void show_tip(const Hit& hit) {
    const QString tip = hit.series == nullptr ? "" : literal(point_tip(data_, *hit.series, hit.index));
    QToolTip::showText(QCursor::pos(), tip, this);
  }

  void mouseMoveEvent(QMouseEvent* event) override {
    if (bars_ != nullptr) return QChartView::mouseMoveEvent(event);
    const Hit hit = nearest_point(event->position());
    show_tip(hit);
    viewport()->setCursor(row_of(hit) < 0 ? Qt::ArrowCursor : Qt::PointingHandCursor);
  }

  void mouseReleaseEvent(QMouseEvent* event) override {
    const int row = row_of(nearest_point(event->position()));
    if (row >= 0 && event->button() == Qt::LeftButton) on_pick_(row);
  }

  void wheelEvent(QWheelEvent* event) override { event->ignore(); }

  void resizeEvent(QResizeEvent* event) override {
    QChartView::resizeEvent(event);
    fit_scales();
    label_axes();
    constexpr int above_plot = 10, past_last_tick = 30;
    legend_.clear();
    const double legend_height = draw_series_legend(data_, {1.0 * width(), 1.0 * height(), current_inks()}, legend_);
    chart()->setMargins({0, static_cast<int>(legend_height) + above_plot, past_last_tick, 0});
  }

  void drawForeground(QPainter* painter, const QRectF& /*exposed*/) override {
    paint(*painter, legend_);
    paint(*painter, frame_.in_front);
  }

  QSize sizeHint() const override { return minimumSize(); }

  Chart data_;
  OnPick on_pick_;
  QCategoryAxis *across_, *up_;
  PlotFrame frame_;  // for marks and pointing
  Drawing legend_;
  QAbstractBarSeries* bars_ = nullptr;
};

}  // namespace

QWidget* make_plot_view(const Chart& chart, const OnPick& on_pick) { return new PlotView(chart, on_pick); }

}  // namespace flopcast::gui
