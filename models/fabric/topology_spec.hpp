#pragma once

#include <vector>

#include "models/hardware/machine.hpp"

namespace flopcast::core {

// All that decides a machine's links and paths. It has no price and no fitted constant, so machines that differ only
// in those share their routing. Planes are alike and each flow is spread over them all, so they are one network here,
// whose links have their speeds added.
struct TopologySpec {
  int gpus = 0, gpus_per_node = 0, scale_up_domain = 0;
  ScaleUp scale_up = ScaleUp::switched;
  Bandwidth scale_up_speed;  // of one link: in a mesh, to one peer
  Shape topology = Shape::fat_tree;
  Bandwidth nic_speed, host_limit;
  int nics_per_node = 0, switch_ports = 0, pod_gpus = 0, queue_pairs = 1;
  Routing routing = Routing::adaptive;
  bool rail_optimized = true, pxn = true;
  std::vector<double> oversubscription;
  std::vector<Fault> faults;  // a link's `speed` is what is left after its lost packets

  int nodes() const { return ceil_div(gpus, gpus_per_node); }
  bool relays_to_rail() const {
    return pxn && rail_optimized && scale_up == ScaleUp::switched && scale_up_domain >= gpus_per_node;
  }
  double oversubscription_at(int tier) const { return ratio_at(oversubscription, tier); }
  auto operator<=>(const TopologySpec&) const = default;
};

TopologySpec topology_spec(const Machine& machine);

}  // namespace flopcast::core
