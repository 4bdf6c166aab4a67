#include "gui/pages/plot_view.hpp"

#include <QBarSeries>
#include <QBarSet>
#include <QChartView>
#include <QGraphicsLayout>
#include <QHorizontalStackedBarSeries>
#include <QLineSeries>
#include <QMouseEvent>
#include <QScatterSeries>
#include <QStackedBarSeries>
#include <QToolTip>
#include <QValueAxis>
#include <cmath>

#include "engine/present/drawing/chart_drawing.hpp"
#include "gui/pages/painting.hpp"
#include "gui/theme.hpp"

namespace flopcast::gui {
namespace {

class PlotView : public QChartView {
 public:
  PlotView(Chart plotted, OnPick on_pick)
      : data_(std::move(plotted)), on_pick_(std::move(on_pick)), frame_(fitted_frame()) {
    setObjectName("plot");
    setRenderHint(QPainter::Antialiasing);
    setMouseTracking(true);
    setFocusPolicy(Qt::NoFocus);
    chart()->setBackgroundVisible(false);
    chart()->legend()->hide();
    chart()->layout()->setContentsMargins(0, 0, 0, 0);
    has_rows(data_) || has_columns(data_) ? add_bars() : add_points();
  }

 private:
  struct Hit {
    const Series* series = nullptr;
    std::size_t index = 0;
  };

  PlotFrame fitted_frame() const { return frame_of(data_, {1.0 * width(), 1.0 * height(), current_inks()}); }

  // The frame draws the axes; these only place the data.
  void add_series(QAbstractSeries* series, AxisRange across, AxisRange up) {
    chart()->addSeries(series);
    for (const auto& [range, side] : {std::pair{across, Qt::AlignBottom}, {up, Qt::AlignLeft}}) {
      auto* axis = new QValueAxis;
      axis->hide();
      chart()->addAxis(axis, side);
      series->attachAxis(axis);
      axis->setRange(range.low, range.high);
    }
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
      add_series(series, {0, 1}, {0, 1});
    }
  }

  // Qt counts rows from the bottom.
  std::size_t category_at(std::size_t place) const {
    return has_rows(data_) ? data_.categories.size() - 1 - place : place;
  }

  QBarSet* bar_set(std::size_t index) {
    const Series& series = data_.series[index];
    auto* set = new QBarSet(qt(series.name));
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
    const AxisRange places{-0.5, static_cast<double>(data_.categories.size()) - 0.5};
    has_rows(data_) ? add_series(bars_, frame_.across.range, places) : add_series(bars_, places, frame_.up.range);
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
    frame_ = fitted_frame();
    if (bars_ != nullptr) bars_->setBarWidth(bar_share(data_, frame_.plot));
    chart()->setPlotArea({frame_.plot.left, frame_.plot.top, frame_.plot.width(), frame_.plot.height()});
  }

  void drawBackground(QPainter* painter, const QRectF& exposed) override {
    painter->fillRect(exposed, QColor(current_inks().paper));
    paint(*painter, frame_.behind);
  }

  void drawForeground(QPainter* painter, const QRectF& /*exposed*/) override { paint(*painter, frame_.in_front); }

  QSize sizeHint() const override { return minimumSize(); }

  Chart data_;
  OnPick on_pick_;
  PlotFrame frame_;
  QAbstractBarSeries* bars_ = nullptr;
};

}  // namespace

QWidget* make_plot_view(const Chart& chart, const OnPick& on_pick) { return new PlotView(chart, on_pick); }

}  // namespace flopcast::gui
