#include "engine/present/network_drawing.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

constexpr double node_height = 24, key_height = 28;

void draw_key(const Chart& chart, const Inks& inks, Drawing& drawing) {
  constexpr int steps = 20;
  constexpr double step_width = 6, y = caption_line / 2;
  const std::string title = (chart.y.title.empty() ? "Link load" : chart.y.title) + ":  0%";
  double x = caption_width(title) + step_width;
  drawing.emplace_back(Caption{{x - step_width, y}, title, inks.muted, Anchor::end});
  for (int i = 0; i < steps; ++i) {
    drawing.emplace_back(Box{{x, y - 4, x + step_width + 0.5, y + 4}, load_color(i / (steps - 1.0))});
    x += step_width;
  }
  drawing.emplace_back(Caption{{x + step_width, y}, "100%", inks.muted, Anchor::start});
}

bool joins_nodes(const Chart& chart, const NetworkEdge& edge) {
  return std::min(edge.from, edge.to) >= 0 && std::max(edge.from, edge.to) < std::ssize(chart.nodes);
}

// Links inside the top tier arch over it, and need the room.
bool has_arches(const Chart& chart, int tier) {
  return std::ranges::any_of(chart.edges, [&](const NetworkEdge& edge) {
    return joins_nodes(chart, edge) && chart.nodes[edge.from].tier == tier && chart.nodes[edge.to].tier == tier;
  });
}

std::vector<Area> place_nodes(const Chart& chart, const Canvas& canvas) {
  std::map<int, std::vector<std::size_t>> tiers;
  for (std::size_t i = 0; i < chart.nodes.size(); ++i) tiers[chart.nodes[i].tier].push_back(i);
  std::vector<Area> places(chart.nodes.size());
  if (tiers.empty()) return places;
  const double gaps = static_cast<double>(tiers.size()) - (has_arches(chart, tiers.rbegin()->first) ? 0 : 1);
  const double rise = (canvas.height - key_height - node_height - 2) / std::max(gaps, 1.0);
  double bottom = gaps == 0 ? canvas.height / 2 : canvas.height - 1;
  for (const auto& [tier, members] : tiers) {
    const double slot = canvas.width / static_cast<double>(members.size());
    double label_width = 0;
    for (const std::size_t node : members) label_width = std::max(label_width, caption_width(chart.nodes[node].label));
    const double width = std::min(label_width + 20, std::max(0.8 * slot, slot - 6));
    double centre = slot / 2;
    for (const std::size_t node : members) {
      places[node] = {centre - width / 2, bottom - node_height, centre + width / 2, bottom};
      centre += slot;
    }
    bottom -= rise;
  }
  return places;
}

std::vector<Position> link_path(const Area& a, const Area& b, const Canvas& canvas) {
  if (a.top != b.top) return {a.at(0.5, a.top > b.top ? 1 : 0), b.at(0.5, a.top > b.top ? 0 : 1)};
  constexpr int pieces = 20;
  const Position from = a.at(0.5, 1), to = b.at(0.5, 1);
  const double height = std::min(from.y - key_height, 130.0) * std::sqrt(std::abs(to.x - from.x) / canvas.width);
  std::vector<Position> path;
  for (int i = 0; i <= pieces; ++i) {
    const double along = static_cast<double>(i) / pieces;
    path.push_back({std::lerp(from.x, to.x, along), from.y - 4 * height * along * (1 - along)});
  }
  return path;
}

}  // namespace

Drawing draw_network(const Chart& chart, const Canvas& canvas) {
  Drawing drawing;
  draw_key(chart, canvas.inks, drawing);
  const std::vector<Area> places = place_nodes(chart, canvas);

  // The fullest links go on top.
  std::vector<NetworkEdge> edges = chart.edges;
  std::ranges::stable_sort(edges, {}, &NetworkEdge::load);
  const double thickness = edges.size() > 100 ? 0.8 : 1.6;
  for (const NetworkEdge& edge : edges) {
    if (!joins_nodes(chart, edge)) continue;
    const std::string tip = chart.nodes[edge.from].label + " to " + chart.nodes[edge.to].label + "\n" +
                            (edge.label.empty() ? percent(edge.load, 0) + " loaded" : edge.label);
    drawing.emplace_back(Stroke{link_path(places[edge.from], places[edge.to], canvas), load_color(edge.load),
                                thickness * (1 + std::clamp(edge.load, 0.0, 1.0)), false, tip});
  }
  for (std::size_t i = 0; i < places.size(); ++i) {
    const std::string& label = chart.nodes[i].label;
    drawing.emplace_back(Box{places[i], canvas.inks.grid, label});
    if (places[i].width() > 3 * caption_size || caption_width(label) < places[i].width()) {
      drawing.emplace_back(Caption{places[i].at(0.5, 0.5), fitted(label, places[i].width() - 2), canvas.inks.text});
    }
  }
  return drawing;
}

}  // namespace flopcast::core
