#pragma once
#include "engine/present/drawing/drawing.hpp"
#include "gui/qt_text.hpp"

class QFont;
class QImage;
class QPainter;
class QPointF;
class QRectF;

namespace flopcast::gui {

QRectF rect_of(const Area& area);
QFont caption_font();
void paint(QPainter& painter, const Drawing& drawing);
std::string png_bytes(const QImage& image);
// That of the topmost shape at the position, or nothing.
std::string tip_at(const Drawing& drawing, const QPointF& position);

}  // namespace flopcast::gui
