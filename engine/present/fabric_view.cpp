#include "engine/present/fabric_view.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "engine/study/fabric/fabric_map.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

constexpr int most_groups_in_a_tier = 16;

std::string_view without_number(std::string_view name) {
  return name.substr(0, name.find_last_not_of("0123456789") + 1);
}

// "leaf16-31"
std::string group_name(const CableList& list, const FabricFocus& group) {
  const std::string &first = list.devices[group.front()].name, &last = list.devices[group.back()].name;
  if (group.size() == 1) return first;
  const std::string_view stem = without_number(first);
  return stem == without_number(last) ? first + "-" + last.substr(stem.size()) : first + " to " + last;
}

// A cable is no better than the switches at its ends.
Health health_with_ends(const FabricMap& map, int cable) {
  const Cable& ends = map.list().cables[cable];
  return std::max({map.cable_health(cable), map.device_health(ends.from), map.device_health(ends.to)});
}

struct HealthTally {
  int all = 0, slowed = 0, failed = 0;

  void add(Health health) {
    ++all;
    slowed += health == Health::slowed ? 1 : 0;
    failed += health == Health::failed ? 1 : 0;
  }
  Health worst() const { return failed > 0 ? Health::failed : slowed > 0 ? Health::slowed : Health::sound; }
  std::string text(std::string_view one, std::string_view many) const {
    return fmt::format("{} {}{}{}", with_commas(all), all == 1 ? one : many,
                       failed > 0 ? fmt::format(", {} failed", with_commas(failed)) : "",
                       slowed > 0 ? fmt::format(", {} slowed", with_commas(slowed)) : "");
  }
};

// Splits devices of one tier into nodes of the chart.
void add_groups(const FabricMap& map, const FabricFocus& devices, bool focused, FabricView& view) {
  const int size = std::max(1, ceil_div(count_of(devices), most_groups_in_a_tier));
  for (int start = 0; start < count_of(devices); start += size) {
    const FabricFocus& group =
        view.zooms.emplace_back(devices.begin() + start, devices.begin() + std::min(start + size, count_of(devices)));
    HealthTally tally;
    for (const int device : group) tally.add(map.device_health(device));
    const int tier = map.list().devices[group.front()].tier;
    view.chart.nodes.push_back({.label = group_name(map.list(), group),
                                .tier = tier,
                                .detail = tier == 0 ? tally.text("node", "nodes") : tally.text("switch", "switches"),
                                .health = tally.worst(),
                                .focused = focused});
  }
}

void add_cable_groups(const FabricMap& map, const std::vector<bool>& in_focus, FabricView& view) {
  struct Bundle {
    HealthTally tally;
    double load = 0;
  };
  const CableList& list = map.list();
  std::vector<int> group_of(list.devices.size());
  for (int group = 0; group < count_of(view.zooms); ++group) {
    for (const int device : view.zooms[group]) group_of[device] = group;
  }
  std::vector<NetworkNode>& nodes = view.chart.nodes;
  std::vector<Bundle> bundles(nodes.size() * nodes.size());
  for (int i = 0; i < count_of(list.cables); ++i) {
    const Cable& cable = list.cables[i];
    if (!in_focus[cable.from] && !in_focus[cable.to]) continue;
    const auto [from, to] = std::minmax(group_of[cable.from], group_of[cable.to]);
    Bundle& bundle = bundles[from * nodes.size() + to];
    bundle.tally.add(health_with_ends(map, i));
    bundle.load = std::max(bundle.load, map.load(i));
    for (const int end : {from, to}) nodes[end].cables = std::max(nodes[end].cables, map.cable_health(i));
  }
  for (int from = 0; from < count_of(nodes); ++from) {
    for (int to = from + 1; to < count_of(nodes); ++to) {
      const auto& [tally, load] = bundles[from * nodes.size() + to];
      if (tally.all == 0) continue;
      view.chart.edges.push_back(
          {from, to, load, fmt::format("{}; the busiest {} in use", tally.text("cable", "cables"), percent(load)),
           tally.worst()});
    }
  }
}

// The focus, and whatever is cabled to it.
FabricView groups_view(const FabricMap& map, const FabricFocus& focus) {
  const CableList& list = map.list();
  FabricView view{.chart = {.kind = ChartKind::network},
                  .name = focus.empty() ? "Whole fabric" : group_name(list, focus),
                  .hint = "Click a box to zoom in, down to the ports of one switch, where a click fails a cable."};
  std::vector<bool> in_focus(list.devices.size(), focus.empty());
  for (const int device : focus) in_focus[device] = true;
  std::vector<bool> shown = in_focus;
  for (const Cable& cable : list.cables) {
    if (in_focus[cable.from] || in_focus[cable.to]) shown[cable.from] = shown[cable.to] = true;
  }
  for (const int device : focus) shown[device] = false;
  std::vector<FabricFocus> others(list.devices.back().tier + 1);
  for (int device = 0; device < count_of(list.devices); ++device) {
    if (shown[device]) others[list.devices[device].tier].push_back(device);
  }
  add_groups(map, focus, true, view);
  for (const FabricFocus& tier : others) add_groups(map, tier, false, view);
  add_cable_groups(map, in_focus, view);
  return view;
}

std::string click_text(const ScenarioEdit& edit) { return "Click: " + edit.label; }

// A cable that is down only for a failed switch is mended by mending that.
ScenarioEdit port_edit(const FabricMap& map, int cable) {
  const Cable& ends = map.list().cables[cable];
  for (const int end : {ends.from, ends.to}) {
    if (map.cable_health(cable) == Health::sound && map.device_health(end) == Health::failed)
      return map.toggle_switch(end);
  }
  return map.toggle_cable(cable);
}

FabricView ports_view(const FabricMap& map, int device) {
  const CableList& list = map.list();
  const auto& [name, tier] = list.devices[device];
  FabricView view{.chart = {.kind = ChartKind::ports},
                  .name = name,
                  .hint = tier == 0 ? "Click a port to fail its cable. Click again to repair it."
                                    : "Click a port to fail its cable, or the bar to fail the switch. Click again to "
                                      "repair it.",
                  .zooms = {{device}},
                  .edits = {tier == 0 ? ScenarioEdit{} : map.toggle_switch(device)}};
  view.chart.nodes.push_back({name, tier, tier == 0 ? "" : click_text(view.edits.front()), map.device_health(device)});
  std::map<int, int> cable_by_port;
  for (int i = 0; i < count_of(list.cables); ++i) {
    if (list.cables[i].from == device) cable_by_port[list.cables[i].from_port] = i;
    if (list.cables[i].to == device) cable_by_port[list.cables[i].to_port] = i;
  }
  for (const auto& [port, i] : cable_by_port) {
    const Cable& cable = list.cables[i];
    const auto [far, far_port] =
        cable.from == device ? std::pair(cable.to, cable.to_port) : std::pair(cable.from, cable.from_port);
    const Health health = health_with_ends(map, i);
    const std::string state =
        health == Health::failed
            ? "Failed"
            : fmt::format("{}{} in use", health == Health::slowed ? "Slowed; " : "", percent(map.load(i)));
    view.zooms.push_back({far});
    view.edits.push_back(port_edit(map, i));
    view.chart.edges.push_back({0, count_of(view.chart.nodes), map.load(i), map.port_name(device, port), health});
    view.chart.nodes.push_back(
        {list.devices[far].name, list.devices[far].tier,
         fmt::format("{} {} to {} {}\n{}\n{}", name, map.port_name(device, port), list.devices[far].name,
                     map.port_name(far, far_port), state, click_text(view.edits.back()))});
  }
  return view;
}

}  // namespace

FabricView fabric_view(const FabricMap& map, const FabricFocus& focus) {
  FabricView view = focus.size() == 1 ? ports_view(map, focus.front()) : groups_view(map, focus);
  if (map.planes() > 1) view.hint += fmt::format(" This is plane 0 of {}.", map.planes());
  return view;
}

bool wired_alike(const FabricMap& one, const FabricMap& other) {
  return std::ranges::equal(one.list().devices, other.list().devices, {}, &Device::tier, &Device::tier);
}

}  // namespace flopcast::core
