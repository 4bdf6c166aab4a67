#pragma once
#include <string>

#include "models/fabric/topology.hpp"

namespace flopcast::core {

// A cable between two devices, which are numbered: the nodes first, then the switches tier by tier.
struct Cable {
  int from = 0, from_port = 0, to = 0, to_port = 0;
  int tier = 0;
  double speed = 1;  // what faults leave of it
  LinkId outward = 0, inward = 0;
};

struct Device {
  std::string name;
  int tier = 0;  // nodes are 0 and leaves 1
};

// The compute fabric, port by port. Of several planes, which are wired alike, it has one.
struct CableList {
  std::vector<Device> devices;
  std::vector<Cable> cables;
};

CableList cable_list(const Machine& machine, const Topology& topology);

// Nodes that the working cables do not join to the largest group of nodes.
int nodes_cut_off(const CableList& list);

}  // namespace flopcast::core
