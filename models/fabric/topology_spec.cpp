#include "models/fabric/topology_spec.hpp"

#include <algorithm>

namespace flopcast::core {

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
                    .nic_speed = machine.working_nic_speed(),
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
  const double of_planes = share_of_planes_left(machine.faults, fabric);
  for (Fault& fault : spec.faults) {
    if (fault.kind != FaultKind::gpu) fault.speed = share_of_part_left(fault, machine.faults, fabric) / of_planes;
  }
  return spec;
}

}  // namespace flopcast::core
