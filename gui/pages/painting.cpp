#include "gui/pages/painting.hpp"

#include <QApplication>
#include <QBuffer>
#include <QPainter>
#include <QPainterPath>

#include "gui/theme.hpp"

namespace flopcast::gui {
namespace {

QPointF point_of(Position spot) { return {spot.x, spot.y}; }

QPainterPath path_of(const Stroke& stroke) {
  QPolygonF points;
  for (const Position spot : stroke.path) points << point_of(spot);
  QPainterPath path;
  path.addPolygon(points);
  return path;
}

struct ShapePainter {
  QPainter& painter;

  void operator()(const Box& box) const { painter.fillRect(rect_of(box.area), QColor(box.color)); }

  void operator()(const Stroke& stroke) const {
    painter.strokePath(path_of(stroke),
                       QPen(QColor(stroke.color), stroke.width, stroke.dashed ? Qt::DashLine : Qt::SolidLine));
  }

  void operator()(const Dot& dot) const {
    painter.setPen(Qt::NoPen);
    painter.setBrush(QColor(dot.color));
    painter.drawEllipse(point_of(dot.centre), dot.radius, dot.radius);
  }

  void operator()(const Caption& caption) const {
    const QString text = qt(caption.text);
    const double width = painter.fontMetrics().horizontalAdvance(text);
    const QPointF start(-width * static_cast<int>(caption.anchor) / 2, caption_size / 3);
    painter.save();
    painter.translate(point_of(caption.at));
    if (caption.upward) painter.rotate(-90);
    if (caption.haloed) {
      QPainterPath letters;
      letters.addText(start, painter.font(), text);
      painter.strokePath(letters, QPen(QColor(current_inks().paper), 4));
    }
    painter.setPen(QColor(caption.color));
    painter.drawText(start, text);
    painter.restore();
  }
};

struct TipFinder {
  QPointF position;
  static constexpr double reach = 3;

  std::string operator()(const Box& box) const { return rect_of(box.area).contains(position) ? box.tip : ""; }
  std::string operator()(const Stroke& stroke) const {
    if (stroke.tip.empty()) return "";
    const QPainterPathStroker widened(QPen(Qt::black, stroke.width + 2 * reach));
    return widened.createStroke(path_of(stroke)).contains(position) ? stroke.tip : "";
  }
  std::string operator()(const Dot& dot) const {
    return QLineF(position, point_of(dot.centre)).length() <= dot.radius + reach ? dot.tip : "";
  }
  std::string operator()(const Caption& /*caption*/) const { return ""; }
};

}  // namespace

QRectF rect_of(const Area& area) { return {area.left, area.top, area.width(), area.height()}; }

QFont caption_font() {
  QFont font = QApplication::font();
  font.setPixelSize(static_cast<int>(caption_size));
  return font;
}

void paint(QPainter& painter, const Drawing& drawing) {
  painter.setFont(caption_font());
  painter.setRenderHint(QPainter::Antialiasing);
  for (const Primitive& shape : drawing) std::visit(ShapePainter{painter}, shape);
}

std::string png_bytes(const QImage& image) {
  QBuffer buffer;
  image.save(&buffer, "PNG");
  return buffer.data().toStdString();
}

std::string tip_at(const Drawing& drawing, const QPointF& position) {
  for (std::size_t i = drawing.size(); i-- > 0;) {
    if (std::string tip = std::visit(TipFinder{position}, drawing[i]); !tip.empty()) return tip;
  }
  return "";
}

}  // namespace flopcast::gui
