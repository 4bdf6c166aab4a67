#include "engine/present/drawing/chart_drawing.hpp"

#include <cmath>
#include <limits>

#include "tests/support/catch.hpp"

namespace flopcast::core {
namespace {

using Words = std::vector<std::string>;

Words labels(AxisRange range, NumberStyle style, bool logarithmic = false) {
  Words words;
  for (const AxisTick& tick : scale_over(range, {"", style, logarithmic}, 5).ticks) words.push_back(tick.label);
  return words;
}

template <class T>
std::vector<T> with_tip(const Drawing& drawing, const std::string& part) {
  std::vector<T> found;
  for (const Primitive& shape : drawing) {
    const T* wanted = std::get_if<T>(&shape);
    if (wanted != nullptr && wanted->tip.find(part) != std::string::npos) found.push_back(*wanted);
  }
  return found;
}

Chart two_by_two(ChartKind kind) {
  return {"", kind, {"Stage"}, {"Cost"}, {"first", "second"}, {{"a", {{1, 10}, {2, 20}}}, {"b", {{1, 30}, {2, -10}}}}};
}

std::vector<Position> corners(const Primitive& shape) {
  if (const auto* box = std::get_if<Box>(&shape)) return {box->area.at(0, 0), box->area.at(1, 1)};
  if (const auto* stroke = std::get_if<Stroke>(&shape)) return stroke->path;
  if (const auto* dot = std::get_if<Dot>(&shape)) return {dot->centre};
  return {std::get<Caption>(shape).at};
}

const Canvas canvas{480, 280};

}  // namespace

TEST_CASE("Ticks are round numbers in one readable unit", "[charts]") {
  CHECK(labels({0, 12.4e6}, NumberStyle::usd) == Words{"$0", "$5M", "$10M"});
  CHECK(labels({-3e3, 2e3}, NumberStyle::usd) == Words{"-$3K", "-$2K", "-$1K", "$0", "$1K", "$2K"});
  CHECK(labels({0, 0.45}, NumberStyle::share) == Words{"0%", "10%", "20%", "30%", "40%"});
  CHECK(labels({0, 80 * 0x1p30}, NumberStyle::bytes) == Words{"0", "20 GiB", "40 GiB", "60 GiB", "80 GiB"});
  CHECK(labels({0, 3 * 3600}, NumberStyle::seconds) == Words{"0", "1 h", "2 h", "3 h"});
  CHECK(labels({1.01, 1.03}, NumberStyle::plain) == Words{"1.010", "1.015", "1.020", "1.025", "1.030"});
}

TEST_CASE("Logarithmic axes of sizes and counts double, and others go by decades", "[charts]") {
  CHECK(labels({64, 512}, NumberStyle::plain, true) == Words{"64", "128", "256", "512"});
  CHECK(labels({0x1p29, 0x1p31}, NumberStyle::bytes, true) == Words{"512 MiB", "1 GiB", "2 GiB"});
  CHECK(labels({100, 2e4}, NumberStyle::usd, true) == Words{"$100", "$1,000", "$10.0K"});
  CHECK(AxisScale{{1, 100}, true}.share(10) == Approx(0.5));
}

TEST_CASE("Bars are as long as their values, and stack both ways from zero", "[charts]") {
  const Drawing drawing = draw(two_by_two(ChartKind::stacked_bars), canvas);
  const auto first = with_tip<Box>(drawing, "first"), second = with_tip<Box>(drawing, "second");
  REQUIRE(first.size() == 2);
  REQUIRE(second.size() == 2);
  CHECK(first[1].area.height() == Approx(3 * first[0].area.height()));
  CHECK(first[1].area.bottom == Approx(first[0].area.top));
  CHECK(second[1].area.top == Approx(second[0].area.bottom));

  const auto tornado = with_tip<Box>(draw(two_by_two(ChartKind::horizontal_bars), canvas), "second");
  CHECK(tornado.at(0).area.width() == Approx(2 * tornado.at(1).area.width()));
  CHECK(tornado[1].area.right == Approx(tornado[0].area.left));
}

TEST_CASE("Zooming a timeline stretches the spans in view and drops the rest", "[charts]") {
  Chart chart{"", ChartKind::timeline, {"Time"}, {}, {"Stage 1"}};
  chart.spans = {{0, 0, 0, 1, "early"}, {0, 0, 3, 4, "late"}};
  Canvas zoomed = canvas;
  zoomed.zoom = AxisRange{0, 2};
  const double whole = with_tip<Box>(draw(chart, canvas), "early").at(0).area.width();
  CHECK(with_tip<Box>(draw(chart, zoomed), "early").at(0).area.width() == Approx(2 * whole).margin(1));
  CHECK(with_tip<Box>(draw(chart, zoomed), "late").empty());
}

TEST_CASE("A network rises by tier and colours its links by load", "[charts]") {
  Chart chart{"", ChartKind::network};
  chart.nodes = {{"leaf 1", 0}, {"leaf 2", 0}, {"spine", 1}};
  chart.edges = {{0, 2, 1.0}, {1, 2, 0.0}};
  const Drawing drawing = draw(chart, canvas);
  CHECK(with_tip<Box>(drawing, "spine").at(0).area.bottom < with_tip<Box>(drawing, "leaf 1").at(0).area.top);
  CHECK(with_tip<Stroke>(drawing, "leaf 1").at(0).color == load_color(1));
  CHECK(with_tip<Stroke>(drawing, "leaf 2").at(0).color != load_color(1));
}

TEST_CASE("Every kind of chart stays on its canvas, whatever the data", "[charts]") {
  const auto kind = static_cast<ChartKind>(GENERATE(range(0, static_cast<int>(ChartKind::racks))));
  const double value = GENERATE(0.0, -5.0, 1e-12, 1e18, std::numeric_limits<double>::quiet_NaN());
  const bool logarithmic = GENERATE(false, true);
  Chart chart{"", kind, {"x", NumberStyle::bytes, logarithmic}, {"y", NumberStyle::usd, logarithmic}};
  chart.categories = {std::string(200, 'w'), ""};
  chart.series = {{"flat", {{value, value}, {value, value}}}, {"empty"}};
  chart.marks = {{value, value, "mark"}};
  chart.nodes = {{"alone", 3}};
  chart.edges = {{0, 9, value}};
  int outside = 0;
  for (const Primitive& shape : draw(chart, canvas)) {
    for (const Position spot : corners(shape)) {
      const bool inside = spot.x >= 0 && spot.x <= canvas.width && spot.y >= 0 && spot.y <= canvas.height;
      if (!inside) ++outside;
    }
  }
  CAPTURE(kind, value, logarithmic);
  CHECK(outside == 0);
}

TEST_CASE("A mark rings a line, and leaves a scattered point its colour", "[charts]") {
  const auto kind = GENERATE(ChartKind::line, ChartKind::scatter);
  Chart chart = two_by_two(kind);
  chart.marks = {{1, 10, "marked"}};
  CHECK(with_tip<Dot>(draw(chart, canvas), "marked").empty() == (kind == ChartKind::scatter));
}

TEST_CASE("Long captions are cut between letters", "[charts]") {
  CHECK(fitted("short", 100) == "short");
  CHECK(fitted("éééééééééé", 3 * caption_size) == "ééé…");
}

TEST_CASE("Narrow blocks pair up, and one left over takes the whole width", "[charts]") {
  const Page page{"", {Paragraph{}, Chart{}, Chart{}, Chart{}, Chart{"", ChartKind::timeline}}};
  CHECK(full_widths(page) == std::vector{true, false, false, true, true});
}

}  // namespace flopcast::core
