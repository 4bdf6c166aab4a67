#include "models/floor/labels.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <unordered_set>

#include "models/base/spelling.hpp"
#include "models/hardware/host_pattern.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {
namespace {

std::string equipment_name(const Floor& floor, const Equipment& device) {
  if (device.kind == EquipmentKind::shelf) return fmt::format("shelf{}", device.index);
  if (device.network == NetworkKind::out_of_band) return fmt::format("oob{}", device.index);
  const FabricSpec& fabric = floor.machine.fabric;
  if (device.network != NetworkKind::compute) {
    return fmt::format("{}-{}{}", device.network == NetworkKind::storage ? "storage" : "inband",
                       tier_name(Shape::fat_tree, device.tier), device.index);
  }
  return fmt::format("{}{}{}", fabric.planes > 1 ? fmt::format("plane{}-", device.plane) : "",
                     tier_name(fabric.topology, device.tier), device.index);
}

std::string pool_label(const Pools& pools, int index) {
  const std::string label = dns_label(pools[index]->name);
  const bool alone = std::ranges::count(pools, label, [](const Pool* pool) { return dns_label(pool->name); }) == 1;
  // Slurm reads a partition called "default" as the defaults of the others.
  const bool usable = alone && !label.empty() && is_letter(label.front()) && label != "default";
  return usable ? label : fmt::format("pool{}", index);
}

}  // namespace

Labels::Labels(const Floor& floor, const Pools& pools, int index)
    : floor_(floor), pool_(pool_label(pools, index)), prefix_(index == 0 ? "" : pool_ + "-") {
  const std::string& given = pools[index]->host_names;
  const HostPattern pattern(given.empty() ? prefix_ + "node{node}" : given);
  devices_.reserve(floor.equipment.size());
  std::unordered_set<std::string_view> taken;
  for (const Equipment& device : floor.equipment) {
    const std::string& name = devices_.emplace_back(device.is_node() ? pattern.name(device.index, floor.nodes_per_rack)
                                                                     : prefix_ + equipment_name(floor, device));
    if (!given.empty() && !taken.insert(name).second) {
      throw InputError(
          pool_key(index) + ".host_names",
          fmt::format("calls two devices {}. Put a letter between its numbers, or choose another word.", name));
    }
  }
}

CableList InstalledPool::fabric_plane() const {
  CableList list = cable_list(pool, floor.topology);
  for (int node = 0; node < floor.nodes(); ++node) list.devices[node].name = labels.devices()[node];
  return list;
}

std::string Labels::rack(int number) const {
  const Rack& rack = floor_.racks[number];
  return fmt::format("{}R{:02}-{:02}", prefix_, rack.row + 1, rack.place + 1);
}

std::string Labels::port(Port port, NetworkKind network) const {
  const Equipment& device = floor_.equipment[port.device];
  if (device.kind == EquipmentKind::network_switch) {
    const Network& own = floor_.network(device.network);
    if (own.kind != network) return own.wiring ? "mgmt" : "uplink";
    const int lanes = own.wiring ? own.wiring->links_per_cage() : 1;
    return lanes == 1 ? fmt::format("p{}", port.number + 1)
                      : fmt::format("p{}/{}", port.number / lanes + 1, port.number % lanes + 1);
  }
  if (network == NetworkKind::out_of_band) return "bmc";
  const int planes = floor_.machine.fabric.planes;
  const int after_nics = port.number - (device.is_node() ? floor_.topology.nics_per_node() * planes : 0);
  if (after_nics >= 0) return fmt::format("port{}", after_nics + 1);
  return planes == 1 ? fmt::format("nic{}", port.number + 1)
                     : fmt::format("nic{}/{}", port.number / planes + 1, port.number % planes + 1);
}

}  // namespace flopcast::core
