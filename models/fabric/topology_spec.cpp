#include "models/fabric/topology_spec.hpp"

#include <algorithm>

namespace flopcast::core {
namespace {

// Below this a link is as good as dead, and times would leave the clock's range.
constexpr double least_speed = 1e-6;

// Each lost packet stalls the link, so its speed falls with the packets that it would otherwise send in a stall.
double speed_left(const Fault& fault, const FabricSpec& fabric) {
  const double packets_per_stall = fabric.transport.loss_stall * fabric.nic_speed / fabric.transport.packet;
  const double speed = fault.speed * (1 - fault.loss) / (1 + fault.loss * packets_per_stall);
  return speed < least_speed ? 0 : speed;
}

}  // namespace

TopologySpec topology_spec(const Machine& machine) {
  const Gpu& gpu = machine.gpu;
  const FabricSpec& fabric = machine.fabric;
  const int peers =
      gpu.scale_up == ScaleUp::mesh ? std::max({2, gpu.server.scale_up_domain, machine.scale_up_domain}) - 1 : 1;
  TopologySpec spec{.gpus = machine.gpus,
                    .gpus_per_node = machine.gpus_per_node,
                    .scale_up_domain = machine.scale_up_domain,
                    .scale_up = gpu.scale_up,
                    .scale_up_speed = gpu.scale_up_bandwidth / peers,
                    .topology = fabric.topology,
                    .nic_speed = fabric.nic_speed,
                    .host_limit = fabric.transport.host_limit,
                    .nics_per_node = fabric.nics_per_node,
                    .switch_ports = fabric.switch_ports,
                    .pod_gpus = fabric.pod_gpus,
                    .queue_pairs = fabric.queue_pairs,
                    .routing = *fabric.routing,
                    .rail_optimized = fabric.rail_optimized,
                    .pxn = fabric.pxn,
                    .oversubscription = fabric.oversubscription,
                    .faults = machine.faults};
  for (Fault& fault : spec.faults) {
    if (fault.kind != FaultKind::gpu) fault.speed = speed_left(fault, fabric);
  }
  return spec;
}

}  // namespace flopcast::core
