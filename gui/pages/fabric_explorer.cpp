#include "gui/pages/fabric_explorer.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QMouseEvent>
#include <QPainter>
#include <QToolButton>
#include <QToolTip>

#include "engine/present/drawing/chart_drawing.hpp"
#include "gui/edit_target.hpp"
#include "gui/pages/painting.hpp"
#include "gui/theme.hpp"

namespace flopcast::gui {

class FabricExplorer::Picture : public QWidget {
 public:
  explicit Picture(FabricExplorer& owner) : owner_(owner) {
    setObjectName("network");
    setMouseTracking(true);
  }

  void redraw() {
    drawing_ = draw(owner_.chart(), {1.0 * width(), 1.0 * height(), current_inks()});
    pointed_ = -1;
    update();
  }

 private:
  const Box* box_where(const std::function<bool(const Box&)>& test) const {
    for (const Primitive& shape : drawing_) {
      if (const auto* box = std::get_if<Box>(&shape); box != nullptr && box->node >= 0 && test(*box)) return box;
    }
    return nullptr;
  }

  int node_at(const QPointF& position) const {
    const Box* box = box_where([&](const Box& each) { return rect_of(each.area).contains(position); });
    return box != nullptr ? box->node : -1;
  }

  void point_at(int node) {
    if (std::exchange(pointed_, node) == node) return;
    setCursor(node < 0 ? Qt::ArrowCursor : Qt::PointingHandCursor);
    update();
  }

  bool event(QEvent* event) override {
    if (event->type() != QEvent::ToolTip) return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const std::string tip = tip_at(drawing_, help->pos());
    QToolTip::showText(help->globalPos(), tip.empty() ? "" : literal(tip), this);
    return true;
  }

  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    paint(painter, drawing_);
    if (const Box* box = box_where([this](const Box& each) { return each.node == pointed_; })) {
      painter.setPen(QPen(QColor(current_inks().text), 2));
      painter.setBrush(Qt::NoBrush);
      painter.drawRect(rect_of(box->area).adjusted(1, 1, -1, -1));
    }
  }

  void resizeEvent(QResizeEvent* /*event*/) override { redraw(); }
  void leaveEvent(QEvent* /*event*/) override { point_at(-1); }
  void mouseMoveEvent(QMouseEvent* event) override { point_at(node_at(event->position())); }

  void mousePressEvent(QMouseEvent* event) override {
    if (event->button() == Qt::RightButton || event->button() == Qt::BackButton) return back();
    if (const int node = node_at(event->position()); node >= 0 && event->button() == Qt::LeftButton) owner_.click(node);
  }

  // The first click has zoomed in, and the second would fail whichever port had come under the pointer.
  void mouseDoubleClickEvent(QMouseEvent* event) override {
    if (event->button() != Qt::LeftButton) mousePressEvent(event);
  }

  // The wheel alone scrolls the page. A touchpad sends a notch in many parts.
  void wheelEvent(QWheelEvent* event) override {
    if (!event->modifiers().testFlag(Qt::ControlModifier)) return event->ignore();
    turned_ += event->angleDelta().y();
    if (std::abs(turned_) < QWheelEvent::DefaultDeltasPerStep) return;
    if (std::exchange(turned_, 0) < 0) return back();
    const int node = node_at(event->position());
    if (node >= 0 && owner_.view_.edits.empty()) owner_.zoom_in(node);
  }

  void back() {
    if (const std::size_t depth = owner_.zoom_.path.size(); depth > 1) owner_.zoom_out_to(depth - 1);
  }

  FabricExplorer& owner_;
  Drawing drawing_;
  int pointed_ = -1, turned_ = 0;
};

FabricExplorer::FabricExplorer(const Chart& chart, FabricZoom& zoom)
    : title_(chart.title),
      zoom_(zoom),
      trail_(new QHBoxLayout),
      hint_(make_label("", "muted")),
      picture_(new Picture(*this)) {
  if (zoom.map != chart.fabric) {
    if (!zoom.map || !wired_alike(*zoom.map, *chart.fabric)) zoom.path = {{}};
    zoom.map = chart.fabric;
    zoom.edited = false;
  }
  setObjectName("fabric explorer");
  hint_->setObjectName("fabric hint");
  picture_->setAccessibleName(qt(title_));
  trail_->setSpacing(2);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(4);
  column->addLayout(trail_);
  column->addWidget(hint_);
  column->addWidget(picture_, 1);
  show_focus();
}

QWidget* FabricExplorer::picture() const { return picture_; }

void FabricExplorer::click(int node) {
  if (view_.edits.empty()) return zoom_in(node);
  if (zoom_.edited || view_.edits[node].settings.empty()) return;
  zoom_.edited = true;
  request_edit(this, view_.edits[node]);
  show_focus();
}

void FabricExplorer::zoom_in(int node) {
  zoom_.path.push_back({view_.zooms[node]});
  show_focus();
}

void FabricExplorer::zoom_out_to(std::size_t depth) {
  zoom_.path.resize(depth);
  show_focus();
}

void FabricExplorer::show_focus() {
  view_ = fabric_view(*zoom_.map, zoom_.path.back().focus);
  view_.chart.title = title_;
  zoom_.path.back().name = view_.name;
  hint_->setText(zoom_.edited ? "Simulating the change..." : qt(view_.hint));

  // A walk from neighbour to neighbour makes a long trail, of which the start and the end are shown.
  constexpr std::size_t last_steps_shown = 4;
  const std::size_t steps = zoom_.path.size();
  clear_layout(trail_);
  for (std::size_t depth = 1; depth < steps; ++depth) {
    if (depth > 1 && depth + last_steps_shown <= steps) continue;
    auto* button = new QToolButton;
    const QString name = qt(zoom_.path[depth - 1].name);
    button->setObjectName(name);
    button->setText(QString(name).replace('&', "&&"));
    button->setToolTip("Zoom out to here. A right click, or Ctrl and the wheel, goes back one step.");
    set_role(button, "own");
    connect(button, &QToolButton::clicked, this, [this, depth] { zoom_out_to(depth); });
    trail_->addWidget(button);
    QLabel* separator = make_label("›", "muted");
    separator->setFixedWidth(12);
    trail_->addWidget(separator);
  }
  QLabel* here = make_label(qt(view_.name), "heading");
  here->setObjectName("fabric focus");
  here->setMinimumHeight(24);  // as a button, so that the picture stays put
  trail_->addWidget(here, 1);
  picture_->setMinimumSize(260, static_cast<int>(natural_height(view_.chart)));
  picture_->redraw();
}

}  // namespace flopcast::gui
