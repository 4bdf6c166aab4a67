#pragma once
#include <vector>

#include "models/fabric/cable_list.hpp"
#include "models/fabric/discovered_fabric.hpp"

namespace flopcast::core {

struct Scenario;

// The fabric that was ordered, indexed by port.
class CablingPlan {
 public:
  CablingPlan(CableList cables, Bandwidth speed);

  CableList list;
  Bandwidth link_speed;
  int planes = 1;  // each a subnet, and cabled as the list is
  // What cluster.faults can name. Simulations leave out the spare nodes, and any switches that only those need.
  int simulated_nodes = 0;
  bool simulates_switches = true;

  int nodes() const { return nodes_; }
  bool is_node(int device) const { return device < nodes_; }
  // By port, with -1 for an empty one.
  const std::vector<int>& cables_of(int device) const { return cables_[device]; }
  int cable_at(DevicePort port) const;  // or -1
  // The lower first.
  std::array<DevicePort, 2> ends_of(int cable) const;
  // What a port leads to; its device is -1 if nothing.
  DevicePort peer_of(DevicePort port) const;

 private:
  int nodes_ = 0;
  std::vector<std::vector<int>> cables_;
};

// Throws InputError unless the cluster has an InfiniBand fabric.
CablingPlan cabling_plan(const Scenario& scenario);

}  // namespace flopcast::core
