#pragma once
#include <memory>
#include <optional>
#include <string>
#include <vector>
#include "engine/study/fabric/health.hpp"
#include "models/base/currency.hpp"

namespace flopcast::core {

class FabricMap;

// How numbers on an axis or in a tooltip are written. Values are in the named unit; a share is a fraction.
enum class NumberStyle { plain, share, usd, seconds, days, bytes, gb_s, kilowatts };

struct ChartAxis {
  std::string title;  // with the unit, unless the style writes it
  NumberStyle style = NumberStyle::plain;
  bool logarithmic = false;
  Currency currency = ShownCurrency::now();  // in which dollars are written
};

struct Point {
  double x = 0, y = 0;
  std::string label;         // for the tooltip
  int row = -1;              // the item of the answer's `rows_key` list that a click on the point stands for, if any
  double low = 0, high = 0;  // among ranges: the p10 and p90 of y
};

struct Series {
  std::string name;
  std::vector<Point> points;  // for bars: one a category, in order, with the value in y
};

// A level of y that the data is to stay under, such as a target.
struct Limit {
  double y = 0;
  std::string label;
};

// A bar of a timeline, in the row that `categories` names, coloured as the series that it indexes.
struct Span {
  int row = 0, series = 0;
  double start = 0, end = 0;
  std::string label;
};

struct NetworkNode {
  std::string label;
  int tier = 0;                   // drawn from the bottom up, in the order given
  std::string detail;             // for the tooltip
  Health health = Health::sound;  // of the worst device that it stands for
  Health cables = Health::sound;  // and of the worst cable into them
  bool focused = false;
};

struct NetworkEdge {
  int from = 0, to = 0;
  double load = 0;  // from 0 to 1
  std::string label;
  Health health = Health::sound;
};

enum class ChartKind {
  line,
  scatter,          // a series with one point stands out
  bars,             // upright, with the series side by side
  stacked_bars,     // upright
  horizontal_bars,  // stacked from zero both ways, so that two series make a tornado; y is still the value's axis
  ranges,           // in rows, as horizontal bars are, with one series
  stacked_steps,    // the series share their x, and each y holds until the next
  timeline,
  network,
  ports,  // of the first node: each edge is one, and its label names it
  racks,  // from the front: each category is a rack, and each span a device, from its lowest rack unit
};

struct Chart {
  std::string title;
  ChartKind kind = ChartKind::line;
  ChartAxis x, y;
  std::vector<std::string> categories;
  std::vector<Series> series;
  std::vector<Point> marks;  // labelled points, such as a crossing; among bars, a level at y, such as a capacity
  std::vector<Span> spans;
  std::vector<NetworkNode> nodes;
  std::vector<NetworkEdge> edges;
  std::vector<Limit> limits;
  std::optional<int> winner;                // among ranges: its category
  std::string note;                         // among ranges: written under the axis
  bool leads = false;                       // it stands for its page on the Overview, though another comes first
  std::shared_ptr<const FabricMap> fabric;  // of a network that can be zoomed into
};

}  // namespace flopcast::core
