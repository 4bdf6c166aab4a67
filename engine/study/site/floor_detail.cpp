#include "engine/study/site/floor_detail.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace flopcast::core {
namespace {

constexpr int most_elevations = 12;

RackUse use_of(const Equipment& device) {
  if (device.is_node()) return device.kind == EquipmentKind::node ? RackUse::nodes : RackUse::spare_nodes;
  if (device.kind == EquipmentKind::shelf || device.network == NetworkKind::storage) return RackUse::storage;
  return device.network == NetworkKind::compute ? RackUse::compute_fabric : RackUse::management;
}

using UnitsByUse = std::array<int, names_of(RackUse{}).size()>;

// Racks are alike if they have as many nodes, and the same kinds of other equipment. Gives the first of each kind.
std::vector<std::pair<int, int>> racks_and_counts(const Floor& floor, const std::vector<UnitsByUse>& units) {
  const bool few = count_of(floor.racks) <= most_elevations;
  std::map<std::pair<UnitsByUse, int>, std::pair<int, int>> kinds;
  for (int rack = 0; rack < count_of(floor.racks); ++rack) {
    UnitsByUse has{};
    std::ranges::transform(units[rack], has.begin(), [](int height) { return std::min(height, 1); });
    ++kinds.try_emplace({has, few ? rack : floor.racks[rack].nodes}, rack, 0).first->second.second;
  }
  std::vector<std::pair<int, int>> shown;
  shown.reserve(kinds.size());
  for (const auto& [kind, first_and_count] : kinds) shown.push_back(first_and_count);
  std::ranges::stable_sort(shown, std::greater{}, &std::pair<int, int>::second);
  shown.resize(std::min(count_of(shown), most_elevations));
  std::ranges::sort(shown);
  return shown;
}

}  // namespace

FloorDetail study_floor_detail(const InstalledPool& installed) {
  const Floor& floor = installed.floor;
  std::vector<UnitsByUse> units(floor.racks.size());
  for (const Equipment& device : floor.equipment) units[device.rack].at(index_of(use_of(device))) += device.rack_units;

  FloorDetail detail;
  for (int number = 0; number < count_of(floor.racks); ++number) {
    const Rack& rack = floor.racks[number];
    detail.plan.push_back({installed.labels.rack(number),
                           static_cast<RackUse>(std::ranges::max_element(units[number]) - units[number].begin()),
                           static_cast<int>(std::lround(rack.y / floor.facility.row_pitch)), rack.x, rack.peak_power});
  }
  for (const auto& [number, alike] : racks_and_counts(floor, units)) {
    RackElevation elevation{detail.plan[number].name, alike, floor.racks[number].peak_power};
    for (std::size_t i = 0; i < floor.equipment.size(); ++i) {
      const Equipment& device = floor.equipment[i];
      if (device.rack == number)
        elevation.devices.push_back(
            {installed.labels.devices()[i], use_of(device), device.lowest_unit, device.rack_units});
    }
    detail.elevations.push_back(std::move(elevation));
  }
  return detail;
}

}  // namespace flopcast::core
