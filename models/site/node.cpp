#include "models/site/node.hpp"

#include <algorithm>

namespace flopcast::core {

int node_gpus(const Machine& machine) { return std::min(machine.gpus, machine.gpus_per_node); }

double host_share(const Machine& machine) { return static_cast<double>(node_gpus(machine)) / machine.gpu.server.gpus; }

Watts node_peak_power(const Machine& machine) {
  return node_gpus(machine) * machine.power_cap + host_share(machine) * machine.gpu.server.host_peak;
}

Bytes memory_for_jobs(const Machine& machine) { return 0.95 * machine.gpu.server.memory; }

int node_rack_units(const Machine& machine) {
  const Server& server = machine.gpu.server;
  return ceil_div(server.rack_units * node_gpus(machine), server.gpus);
}

}  // namespace flopcast::core
