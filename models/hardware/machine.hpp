#pragma once
#include <vector>

#include "models/base/bill.hpp"
#include "models/base/numbers.hpp"
#include "models/fabric/fabric_spec.hpp"
#include "models/fabric/fault.hpp"
#include "models/hardware/gpu.hpp"

namespace flopcast::core {

inline constexpr int most_gpus = 1 << 19;

// The part of a cluster that computes and communicates.
struct Machine {
  Gpu gpu;
  int gpus = 0;
  int gpus_per_node = 0;
  int scale_up_domain = 0;
  Watts power_cap;  // of one GPU; its TDP when there is no cap
  FabricSpec fabric;
  std::vector<Fault> faults;

  int nodes() const { return ceil_div(gpus, gpus_per_node); }
  // What is left of a NIC's speed after the faults of whole planes.
  Bandwidth working_nic_speed() const;
  // With no faults, and switches that hold nothing up.
  Machine without_bottlenecks() const;
  // Whether NICs of this speed would offer a GPU more than its PCIe link carries.
  bool outruns_host(Bandwidth nic_speed) const {
    return gpu.server.gpu_link && fabric.nics_per_node * nic_speed > gpus_per_node * *gpu.server.gpu_link;
  }
  void finish(Reading& reading);
  auto operator<=>(const Machine&) const = default;
};

// GPUs and hosts. NICs are in the fabric's bill. It carries no power: that depends on the work.
Bill server_bill(const Machine& machine);

}  // namespace flopcast::core
