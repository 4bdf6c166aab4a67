#include "models/floor/floor.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/site/node.hpp"

namespace flopcast::core {
namespace {

// Estimates, but for the rack unit, which is EIA-310's.
constexpr Metres rack_unit = 0.04445 * units::metre, cross_aisle = 1.8 * units::metre;
constexpr Metres up_to_tray = 0.5 * units::metre;

int nodes_in_a_rack(const Machine& machine, const Facility& facility, int nodes) {
  const Server& server = machine.gpu.server;
  const double by_power = std::floor(facility.rack_limit / node_peak_power(machine) + 1e-9);
  const int by_height = server.max_per_rack > 0 ? server.max_per_rack : facility.rack_units / node_rack_units(machine);
  return std::clamp(static_cast<int>(std::min<double>(by_power, by_height)), 1, nodes);
}

class RackFiller {
 public:
  explicit RackFiller(Floor& floor) : floor_(floor), racks_(floor.racks) {}

  void fill() {
    for (Equipment& device : floor_.equipment) {
      if (!device.is_node()) {
        others_.push_back(&device);
        continue;
      }
      if (device.index % floor_.nodes_per_rack == 0) open_rack();
      put(device, count_of(racks_) - 1);
    }
    std::ranges::stable_sort(others_, {}, &Equipment::centre);
    std::erase_if(others_, [this](Equipment* device) { return joins_its_nodes(*device); });
    pack_others();
  }

 private:
  void open_rack() {
    racks_.push_back({.height = floor_.facility.rack_units});
    held_ = 0;
  }

  bool has_room(const Rack& rack, int rack_units, Watts power) const {
    const bool sold_whole = rack.nodes > 0 && rack.nodes == floor_.machine.gpu.server.max_per_rack;
    return !sold_whole && rack.units_from_bottom + rack.units_from_top + rack_units <= rack.height &&
           rack.peak_power + power <= floor_.facility.rack_limit;
  }

  void put(Equipment& device, int number) {
    Rack& rack = racks_[number];
    // A rack that is sold whole, or that holds one tall device, is as high as it must be.
    rack.height = std::max(rack.height, rack.units_from_bottom + rack.units_from_top + device.rack_units);
    const bool at_top = device.kind == EquipmentKind::network_switch;
    device.rack = number;
    device.lowest_unit = at_top ? rack.height - rack.units_from_top - device.rack_units : rack.units_from_bottom;
    (at_top ? rack.units_from_top : rack.units_from_bottom) += device.rack_units;
    rack.peak_power += device.peak_power;
    rack.nodes += device.is_node() ? 1 : 0;
    if (device.is_node() || rack.nodes == 0) rack.centre += (device.centre - rack.centre) / ++held_;
  }

  // A top-of-rack switch stands with its nodes, if their rack has the room and the power.
  bool joins_its_nodes(Equipment& device) {
    const bool leaf =
        device.kind == EquipmentKind::network_switch && device.network == NetworkKind::compute && device.tier == 0;
    if (!leaf || floor_.machine.fabric.rail_optimized) return false;
    const int number = std::min(static_cast<int>(device.centre), floor_.nodes() - 1) / floor_.nodes_per_rack;
    if (!has_room(racks_[number], device.rack_units, device.peak_power)) return false;
    put(device, number);
    return true;
  }

  // They join the nodes only if they all fit in the last compute rack.
  void pack_others() {
    int rack_units = 0;
    Watts power;
    for (const Equipment* device : others_) {
      rack_units += device->rack_units;
      power += device->peak_power;
    }
    if (!others_.empty() && !has_room(racks_.back(), rack_units, power)) open_rack();
    for (Equipment* device : others_) {
      if (held_ > 0 && !has_room(racks_.back(), device->rack_units, device->peak_power)) open_rack();
      put(*device, count_of(racks_) - 1);
    }
  }

  Floor& floor_;
  std::vector<Rack>& racks_;
  std::vector<Equipment*> others_;
  int held_ = 0;  // by the last rack
};

// Each rack of switches goes among the nodes that it serves.
void order_racks(Floor& floor) {
  std::vector<int> order(floor.racks.size()), number_of(order.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int rack) { return floor.racks[rack].centre; });
  std::vector<Rack> ordered;
  ordered.reserve(order.size());
  for (const int rack : order) {
    number_of[rack] = count_of(ordered);
    ordered.push_back(floor.racks[rack]);
  }
  floor.racks = std::move(ordered);
  for (Equipment& device : floor.equipment) device.rack = number_of[device.rack];
}

// Rows and blocks both turn back on themselves, so racks that follow each other are always neighbours. The blocks
// make the floor about square, which keeps the longest cable short.
void stand_in_rows(Floor& floor) {
  const Facility& facility = floor.facility;
  const int per_row = std::min(facility.racks_per_row, count_of(floor.racks));
  floor.rows = ceil_div(count_of(floor.racks), per_row);
  const Metres block_width = per_row * rack_width + cross_aisle;
  const auto blocks = static_cast<int>(
      std::clamp<double>(std::round(std::sqrt(floor.rows * facility.row_pitch / block_width)), 1, floor.rows));
  const int per_block = ceil_div(floor.rows, blocks);
  for (int number = 0; Rack & rack : floor.racks) {
    const int along = number % per_row;
    rack.row = number++ / per_row;
    rack.place = rack.row % 2 == 0 ? along : per_row - 1 - along;
    const int block = rack.row / per_block, in_block = rack.row % per_block;
    rack.x = block * block_width + rack.place * rack_width;
    rack.y = (block % 2 == 0 ? in_block : per_block - 1 - in_block) * facility.row_pitch;
  }
  floor.width = ceil_div(floor.rows, per_block) * block_width - cross_aisle;
  floor.depth = per_block * facility.row_pitch;
}

}  // namespace

Floor::Floor(const FloorInput& input)
    : Inventory(input.machine, input.spare_nodes, input.shelves, input.storage_network),
      facility(input.facility),
      nodes_per_rack(nodes_in_a_rack(machine, facility, nodes())) {
  RackFiller(*this).fill();
  order_racks(*this);
  stand_in_rows(*this);
  sockets.reserve(equipment.size());
  for (const Equipment& device : equipment) {
    const Rack& rack = racks[device.rack];
    const Metres height = (device.lowest_unit + device.rack_units / 2.0) * rack_unit;
    sockets.push_back({rack.x, rack.y, height, rack.height * rack_unit + up_to_tray - height,
                       rack.row * (facility.racks_per_row + 1) + rack.place});
  }
}

}  // namespace flopcast::core
