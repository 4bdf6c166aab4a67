#pragma once
#include <functional>

#include "engine/present/page.hpp"
#include "gui/qt_text.hpp"

class QPainter;

namespace flopcast::gui {

// A piece of a block that no page break may cut, such as a chart or a table's row. Lengths are the device's pixels.
struct Strip {
  double height = 0;
  std::function<void(QPainter&)> paint;  // from the origin
};

struct Strips {
  std::vector<Strip> heading;  // stands above the first of the body on each sheet
  std::vector<Strip> body;
};

double height_of(const std::vector<Strip>& strips);

// Measured for the painter's device, and always on white paper.
Strips strips_of(const Block& block, double width, QPainter& painter);
Strip title_strip(const std::string& text, int font_size, double width, QPainter& painter);

}  // namespace flopcast::gui
