#pragma once
#include <string>

#include "models/fabric/cable_list.hpp"

namespace flopcast::core {

// Ports count from 0.
std::string cable_list_csv(const Machine& machine, const CableList& list);
std::string graphml(const Machine& machine, const CableList& list);
std::string graphviz_dot(const CableList& list);
// For Slurm's tree plugin. Switches that serve the same nodes are written as one, as its manual advises.
std::string slurm_topology(const Topology& topology);

}  // namespace flopcast::core
