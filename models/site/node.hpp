#pragma once
#include "models/hardware/machine.hpp"

// One node of a machine: its GPUs, and a host in proportion to them.
namespace flopcast::core {

int node_gpus(const Machine& machine);
// The share of the catalog's server that a node is.
double host_share(const Machine& machine);
// Nameplate, after any cap and with its NICs.
Watts node_peak_power(const Machine& machine);
int node_rack_units(const Machine& machine);
// What the operating system and the daemons leave.
Bytes memory_for_jobs(const Machine& machine);

}  // namespace flopcast::core
