#pragma once
#include <string>

#include "models/fabric/cable_list.hpp"

namespace flopcast::core {

// Ports count from 0.
std::string cable_list_csv(const Machine& machine, const CableList& wiring);
std::string graphml(const Machine& machine, const CableList& wiring);
std::string graphviz_dot(const CableList& wiring);
// For Slurm's tree plugin. Switches that serve the same nodes are written as one, as its manual advises.
std::string slurm_topology(const Topology& topology);

}  // namespace flopcast::core
