#pragma once
#include <map>
#include <span>

#include "engine/study/fabric/health.hpp"
#include "models/base/finding.hpp"
#include "models/fabric/cable_list.hpp"
#include "models/fabric/fault.hpp"

namespace flopcast::core {

// The first plane of the compute fabric, port by port, with its loads and its faults. Devices and cables go by their
// places in `list()`.
class FabricMap {
 public:
  // `link_loads` has one for each of the topology's links, and `hosts` a name for each node.
  FabricMap(const Machine& machine, const Topology& topology, const std::vector<double>& link_loads,
            std::span<const std::string> hosts);

  const CableList& list() const { return list_; }
  int planes() const { return planes_; }
  // The share of the time for which its busier direction is sending.
  double load(int cable) const { return loads_[cable]; }
  // As it is marked: "p17/2" on a switch, and "nic3" on a node.
  std::string port_name(int device, int port) const;

  Health device_health(int device) const;
  // By the faults that name the cable itself, whatever has become of its switches.
  Health cable_health(int cable) const;

  // These add the fault that fails a sound part, or remove those that name a faulty one.
  ScenarioEdit toggle_switch(int device) const;
  ScenarioEdit toggle_cable(int cable) const;

 private:
  struct Damage {
    Health health = Health::sound;
    std::vector<int> faults;  // in cluster.faults
  };

  void number_uplinks(const SwitchNetwork& switches);
  void locate(const Fault& fault, int index);
  int device_of(SwitchId id) const { return first_of_tier_[id.tier + 1] + id.index; }
  std::string switch_keys(int device) const;
  ScenarioEdit toggle(const std::map<int, Damage>& damaged, int part, const std::string& name,
                      const std::string& keys) const;

  // Which of its switch's uplinks a cable is, at each end that counts it as one.
  struct UplinkNumbers {
    int near = -1, far = -1;
  };

  CableList list_;
  std::vector<float> loads_;
  std::vector<UplinkNumbers> uplinks_;  // by cable
  std::vector<int> first_of_tier_;
  std::map<int, Damage> damaged_devices_, damaged_cables_;
  int planes_, links_per_cage_, fault_count_;
};

}  // namespace flopcast::core
