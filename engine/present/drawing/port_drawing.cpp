#include "engine/present/drawing/port_drawing.hpp"

#include <algorithm>

#include "engine/present/drawing/network_drawing.hpp"
#include "models/base/numbers.hpp"

namespace flopcast::core {
namespace {

constexpr int ports_in_a_row = 8;
constexpr double lowest_port = 24, tallest_port = 46, device_bar = 40, port_gap = 3, above_ports = 28;

struct PortRows {
  std::vector<const NetworkEdge*> up, down;

  explicit PortRows(const Chart& chart) {
    for (const NetworkEdge& edge : chart.edges) {
      if (edge.to < 0 || edge.to >= count_of(chart.nodes)) continue;
      (chart.nodes[edge.to].tier < chart.nodes.front().tier ? down : up).push_back(&edge);
    }
  }
  int count() const { return ceil_div(count_of(up), ports_in_a_row) + ceil_div(count_of(down), ports_in_a_row); }
};

void draw_port(const Chart& chart, const NetworkEdge& edge, const Area& tile, const Inks& inks, Drawing& drawing) {
  constexpr double strip = 4, inset = 5;
  const NetworkNode& far = chart.nodes[edge.to];
  const bool sound = edge.health == Health::sound;
  const Rgb fill = sound ? inks.grid : health_color(edge.health), ink = sound ? inks.text : ink_on(fill);
  drawing.emplace_back(Box{tile, fill, far.detail, edge.to});
  if (edge.health != Health::failed)
    drawing.emplace_back(Box{{tile.left, tile.bottom - strip, tile.right, tile.bottom}, load_color(edge.load)});
  const std::string port = edge.health == Health::failed ? "× " + edge.label : edge.label;
  const bool two_lines = tile.height() >= 2 * caption_line + strip;
  const double middle = (tile.top + tile.bottom - strip) / 2, apart = two_lines ? caption_line / 2 : 0;
  const double room = tile.width() - 2 * inset - (two_lines ? 0 : caption_width(port));
  drawing.emplace_back(Caption{{tile.left + inset, middle - apart}, port, sound ? inks.muted : ink, Anchor::start});
  drawing.emplace_back(Caption{{two_lines ? tile.left + inset : tile.right - inset, middle + apart},
                               fitted_end(far.label, room),
                               ink,
                               two_lines ? Anchor::start : Anchor::end});
}

}  // namespace

Drawing draw_ports(const Chart& chart, const Canvas& canvas) {
  Drawing drawing;
  if (chart.nodes.empty()) return drawing;
  draw_link_key(chart, canvas.inks, drawing);
  const PortRows rows(chart);
  const double width = (canvas.width + port_gap) / ports_in_a_row;
  const double height =
      std::min(tallest_port, (canvas.height - above_ports - device_bar - 3 * port_gap) / std::max(rows.count(), 1));
  double top = above_ports;
  const auto draw_side = [&](const std::vector<const NetworkEdge*>& edges) {
    for (int i = 0; i < count_of(edges); ++i) {
      if (i % ports_in_a_row == 0) top += height;
      const double left = width * (i % ports_in_a_row);
      draw_port(chart, *edges[i], {left, top - height, left + width - port_gap, top - port_gap}, canvas.inks, drawing);
    }
  };
  draw_side(rows.up);
  const NetworkNode& device = chart.nodes.front();
  const Area bar{0, top + port_gap, canvas.width, top + port_gap + device_bar};
  const Rgb fill = device.health == Health::sound ? canvas.inks.muted : health_color(device.health);
  const char* state = device.health == Health::failed   ? " has failed"
                      : device.health == Health::slowed ? " is slowed"
                                                        : "";
  drawing.emplace_back(Box{bar, fill, device.label + "\n" + device.detail, 0});
  drawing.emplace_back(Caption{bar.at(0.5, 0.5), fitted(device.label + state, bar.width()), ink_on(fill)});
  top = bar.bottom + 2 * port_gap;
  draw_side(rows.down);
  return drawing;
}

double ports_height(const Chart& chart) {
  return above_ports + device_bar + 3 * port_gap + lowest_port * PortRows(chart).count();
}

}  // namespace flopcast::core
