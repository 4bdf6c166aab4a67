#include "engine/study/fabric/fabric_map.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "models/fabric/wiring.hpp"

namespace flopcast::core {

FabricMap::FabricMap(const Machine& machine, const Topology& topology, const std::vector<double>& link_loads,
                     std::span<const std::string> hosts)
    : list_(cable_list(machine, topology)),
      first_of_tier_{0, topology.nodes()},
      planes_(machine.fabric.planes),
      links_per_cage_(Wiring(topology.switches(), machine.fabric.switch_ports,
                             machine.fabric.switch_model->links_per_cage(machine.fabric.link_speed()))
                          .links_per_cage()),
      fault_count_(count_of(machine.faults)) {
  for (int node = 0; node < std::min(topology.nodes(), count_of(hosts)); ++node) list_.devices[node].name = hosts[node];
  for (const int count : topology.switches().switches_per_tier())
    first_of_tier_.push_back(first_of_tier_.back() + count);
  loads_.reserve(list_.cables.size());
  for (const Cable& cable : list_.cables)
    loads_.push_back(static_cast<float>(std::max(link_loads[cable.outward], link_loads[cable.inward])));
  number_uplinks(topology.switches());
  for (int i = 0; i < fault_count_; ++i) locate(machine.faults[i], i);
}

// A switch counts its uplinks level by level. Peers both count the cable between them, which the list has once.
void FabricMap::number_uplinks(const SwitchNetwork& switches) {
  std::vector<int> counted(list_.devices.size());
  std::vector<std::vector<int>> numbers;
  for (const SwitchNetwork::Level& shape : switches.levels()) {
    const int level = count_of(numbers);
    std::vector<int>& of_level = numbers.emplace_back();
    for (int block = 0; block < shape.blocks; ++block) {
      for (int index = 0; index < shape.uplinks; ++index)
        of_level.push_back(counted[device_of(switches.near_end({level, block, index}))]++);
    }
  }
  const auto number_of = [&](Uplink uplink) {
    return numbers[uplink.level][uplink.block * switches.levels()[uplink.level].uplinks + uplink.index];
  };
  uplinks_.resize(std::ranges::count(list_.cables, 0, &Cable::tier));
  switches.for_each_cable([&](Uplink uplink) {
    const std::optional<Uplink> twin = switches.twin(uplink);
    uplinks_.push_back({number_of(uplink), twin ? number_of(*twin) : -1});
  });
}

void FabricMap::locate(const Fault& fault, int index) {
  if (fault.plane.value_or(0) != 0 || fault.kind == FaultKind::gpu || fault.kind == FaultKind::plane) return;
  const auto record = [&](Damage& damage) {
    damage.health = std::max(damage.health, fault.speed == 0 || fault.loss == 1 ? Health::failed : Health::slowed);
    damage.faults.push_back(index);
  };
  const int device = fault.kind == FaultKind::nic ? fault.node : device_of({fault.tier, fault.switch_index});
  if (fault.kind == FaultKind::network_switch) return record(damaged_devices_[device]);
  for (int i = 0; i < count_of(list_.cables); ++i) {
    const Cable& cable = list_.cables[i];
    const bool named = fault.kind == FaultKind::nic ? cable.from == device && cable.from_port == fault.nic
                                                    : (cable.from == device && uplinks_[i].near == fault.uplink) ||
                                                          (cable.to == device && uplinks_[i].far == fault.uplink);
    if (named) return record(damaged_cables_[i]);
  }
}

std::string FabricMap::port_name(int device, int port) const {
  if (list_.devices[device].tier == 0) return fmt::format("nic{}{}", port + 1, planes_ > 1 ? "/1" : "");
  if (links_per_cage_ == 1) return fmt::format("p{}", port + 1);
  return fmt::format("p{}/{}", port / links_per_cage_ + 1, port % links_per_cage_ + 1);
}

Health FabricMap::device_health(int device) const {
  const auto found = damaged_devices_.find(device);
  return found == damaged_devices_.end() ? Health::sound : found->second.health;
}

Health FabricMap::cable_health(int cable) const {
  const auto found = damaged_cables_.find(cable);
  return found == damaged_cables_.end() ? Health::sound : found->second.health;
}

std::string FabricMap::switch_keys(int device) const {
  const int tier = list_.devices[device].tier;
  return fmt::format(R"("tier": {}, "switch": {})", tier - 1, device - first_of_tier_[tier]);
}

ScenarioEdit FabricMap::toggle(const std::map<int, Damage>& damaged, int part, const std::string& name,
                               const std::string& keys) const {
  const auto key_of = [](int index) { return fmt::format("cluster.faults.{}", index); };
  const auto found = damaged.find(part);
  if (found == damaged.end()) {
    // Without its plane, a node's cable would take the whole NIC with it.
    return {"Fail " + name, {{key_of(fault_count_), "{" + keys + (planes_ > 1 ? R"(, "plane": 0})" : "}")}}};
  }
  ScenarioEdit edit{"Repair " + name};
  for (const int index : found->second.faults) edit.settings.emplace_back(key_of(index), "null");
  std::ranges::reverse(edit.settings);  // each removal moves up those after it
  return edit;
}

ScenarioEdit FabricMap::toggle_switch(int device) const {
  return toggle(damaged_devices_, device, list_.devices[device].name, R"("kind": "switch", )" + switch_keys(device));
}

ScenarioEdit FabricMap::toggle_cable(int cable) const {
  const Cable& wire = list_.cables[cable];
  const std::string place = wire.tier == 0
                                ? fmt::format(R"("node": {}, "nic": {})", wire.from, wire.from_port)
                                : fmt::format(R"({}, "uplink": {})", switch_keys(wire.from), uplinks_[cable].near);
  return toggle(damaged_cables_, cable,
                fmt::format("the cable from {} to {}", list_.devices[wire.from].name, list_.devices[wire.to].name),
                R"("kind": "cable", )" + place);
}

}  // namespace flopcast::core
