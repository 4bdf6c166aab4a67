#pragma once
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/present/drawing/palette.hpp"

// A picture as plain shapes, which SVG and Qt both paint. Lengths are pixels, from the top left.
namespace flopcast::core {

struct Position {
  double x = 0, y = 0;
};

struct Area {
  double left = 0, top = 0, right = 0, bottom = 0;

  double width() const { return right - left; }
  double height() const { return bottom - top; }
  // From the bottom left, as on a plot.
  Position at(double across, double up) const { return {left + across * width(), bottom - up * height()}; }
};

struct Box {
  Area area;
  Rgb color = 0;
  std::string tip;
  int node = -1;  // the chart's node that a click on it stands for, if any
};

struct Stroke {
  std::vector<Position> path;
  Rgb color = 0;
  double width = 1;
  bool dashed = false;
  std::string tip;
};

struct Dot {
  Position centre;
  double radius = 0;
  Rgb color = 0;
  std::string tip;
};

enum class Anchor { start, middle, end };

struct Caption {
  Position at;  // halfway up the letters
  std::string text;
  Rgb color = 0;
  Anchor anchor = Anchor::middle;
  bool upward = false;  // turned to read from the bottom up
  bool haloed = false;  // edged with the paper's colour, to be read over lines
};

using Primitive = std::variant<Box, Stroke, Dot, Caption>;
using Drawing = std::vector<Primitive>;  // painted in order

inline constexpr double caption_size = 12;
inline constexpr double caption_line = 16;

// An estimate for a wide sans-serif face, since the reader's font is not known.
double caption_width(std::string_view text);
// The text, cut short with an ellipsis if it is wider than `width`.
std::string fitted(std::string_view text, double width);
// The same for names that differ at their ends: it is the start that goes.
std::string fitted_end(std::string_view text, double width);
// Up to three lines, broken at spaces.
std::vector<std::string> wrapped(std::string_view text, double width);

}  // namespace flopcast::core
