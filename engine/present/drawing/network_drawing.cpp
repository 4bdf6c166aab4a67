#include "engine/present/drawing/network_drawing.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

constexpr double node_height = 30, key_height = 28, widest_name = 90;

bool joins_nodes(const Chart& chart, const NetworkEdge& edge) {
  return std::min(edge.from, edge.to) >= 0 && std::max(edge.from, edge.to) < std::ssize(chart.nodes);
}

// Links inside the top tier arch over it, and need the room.
bool has_arches(const Chart& chart, int tier) {
  return std::ranges::any_of(chart.edges, [&](const NetworkEdge& edge) {
    return joins_nodes(chart, edge) && chart.nodes[edge.from].tier == tier && chart.nodes[edge.to].tier == tier;
  });
}

struct Tier {
  std::vector<std::size_t> nodes;
  std::string name;  // what their labels all start with, such as "leaf": it is written once, beside the row
};

std::map<int, Tier> tiers_of(const Chart& chart) {
  std::map<int, Tier> tiers;
  for (std::size_t i = 0; i < chart.nodes.size(); ++i) {
    const std::string& label = chart.nodes[i].label;
    Tier& tier = tiers.try_emplace(chart.nodes[i].tier, Tier{{}, label}).first->second;
    tier.nodes.push_back(i);
    tier.name.erase(std::ranges::mismatch(tier.name, label).in1, tier.name.end());
  }
  for (auto& [level, tier] : tiers) {
    if (tier.nodes.size() == 1) tier.name.clear();
    tier.name.erase(tier.name.find_last_not_of("0123456789") + 1);  // leaf10 and leaf11 are not leaf1's
  }
  return tiers;
}

std::vector<Area> place_nodes(const Chart& chart, const std::map<int, Tier>& tiers, const Canvas& canvas) {
  constexpr double widest_node = 110;
  std::vector<Area> places(chart.nodes.size());
  if (tiers.empty()) return places;
  double margin = 0;
  for (const auto& [level, tier] : tiers) margin = std::max(margin, caption_width(fitted(tier.name, widest_name)) + 4);
  const double gaps = static_cast<double>(tiers.size()) - (has_arches(chart, tiers.rbegin()->first) ? 0 : 1);
  const double rise = (canvas.height - key_height - node_height - 2) / std::max(gaps, 1.0);
  double bottom = gaps == 0 ? canvas.height / 2 : canvas.height - 1;
  for (const auto& [level, tier] : tiers) {
    const double slot = (canvas.width - margin) / static_cast<double>(tier.nodes.size());
    const double width = std::min(widest_node, std::max(0.8 * slot, slot - 6));
    double centre = margin + slot / 2;
    for (const std::size_t node : tier.nodes) {
      places[node] = {centre - width / 2, bottom - node_height, centre + width / 2, bottom};
      centre += slot;
    }
    bottom -= rise;
  }
  return places;
}

// A range such as 1024-2047 takes two lines if it must.
void draw_label(std::string_view label, const Area& place, Rgb ink, Drawing& drawing) {
  // Of "r01n01 to r02n04" there is room only for the first.
  if (caption_width(label) > place.width()) label = label.substr(0, label.find(' '));
  const std::size_t dash = label.find('-');
  const auto write = [&](std::string_view text, double up) {
    if (place.width() >= std::min(caption_width(text), 3 * caption_size)) {
      drawing.emplace_back(Caption{place.at(0.5, up), fitted(text, place.width()), ink});
    }
  };
  if (dash == label.npos || caption_width(label) <= place.width()) return write(label, 0.5);
  write(label.substr(0, dash + 1), 0.72);
  write(label.substr(dash + 1), 0.28);
}

void draw_node(const Chart& chart, std::size_t index, std::size_t unwritten, const Area& place, const Inks& inks,
               Drawing& drawing) {
  const NetworkNode& node = chart.nodes[index];
  const Rgb fill = node.health != Health::sound ? health_color(node.health) : node.focused ? inks.muted : inks.grid;
  drawing.emplace_back(
      Box{place, fill, node.label + (node.detail.empty() ? "" : "\n" + node.detail), static_cast<int>(index)});
  draw_label(std::string_view(node.label).substr(unwritten), place, fill == inks.grid ? inks.text : ink_on(fill),
             drawing);
  // It leads the way to a faulty cable.
  if (node.cables != Health::sound)
    drawing.emplace_back(Dot{{place.right - 4, place.top}, 5, health_color(node.cables)});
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

void draw_link_key(const Chart& chart, const Inks& inks, Drawing& drawing) {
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
  x += caption_width("100%") + 5 * step_width;
  for (const Health health : {Health::failed, Health::slowed}) {
    const auto shows = [health](const NetworkNode& node) { return node.health == health || node.cables == health; };
    if (std::ranges::none_of(chart.nodes, shows) && std::ranges::count(chart.edges, health, &NetworkEdge::health) == 0)
      continue;
    const std::string name = health == Health::failed ? "Failed" : "Slowed";
    drawing.emplace_back(Box{{x, y - 5, x + 10, y + 5}, health_color(health)});
    drawing.emplace_back(Caption{{x + 15, y}, name, inks.text, Anchor::start});
    x += caption_width(name) + 30;
  }
}

Drawing draw_network(const Chart& chart, const Canvas& canvas) {
  Drawing drawing;
  draw_link_key(chart, canvas.inks, drawing);
  const std::map<int, Tier> tiers = tiers_of(chart);
  const std::vector<Area> places = place_nodes(chart, tiers, canvas);

  // The faulty links go on top, and then the fullest.
  std::vector<NetworkEdge> edges = chart.edges;
  std::ranges::stable_sort(edges, {}, [](const NetworkEdge& edge) { return std::pair(edge.health, edge.load); });
  const double thickness = edges.size() > 100 ? 0.8 : 1.6;
  for (const NetworkEdge& edge : edges) {
    if (!joins_nodes(chart, edge)) continue;
    const std::string tip = chart.nodes[edge.from].label + " to " + chart.nodes[edge.to].label + "\n" +
                            (edge.label.empty() ? percent(edge.load, 0) + " loaded" : edge.label);
    const bool sound = edge.health == Health::sound;
    drawing.emplace_back(Stroke{link_path(places[edge.from], places[edge.to], canvas),
                                sound ? load_color(edge.load) : health_color(edge.health),
                                sound ? thickness * (1 + std::clamp(edge.load, 0.0, 1.0)) : 3, !sound, tip});
  }
  for (const auto& [level, tier] : tiers) {
    const Position beside{0, places[tier.nodes.front()].at(0, 0.5).y};
    drawing.emplace_back(Caption{beside, fitted(tier.name, widest_name), canvas.inks.muted, Anchor::start});
    for (const std::size_t node : tier.nodes)
      draw_node(chart, node, tier.name.size(), places[node], canvas.inks, drawing);
  }
  return drawing;
}

}  // namespace flopcast::core
