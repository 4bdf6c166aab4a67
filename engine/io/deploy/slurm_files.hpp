#pragma once
#include <string>

#include "models/demand/demand.hpp"
#include "models/floor/labels.hpp"

namespace flopcast::core {

std::string slurm_conf(const std::string& cluster_name, const InstalledPools& pools, SchedulerKind scheduler);
std::string gres_conf(const InstalledPools& pools);
// Blocks where every pool is of racks with one size of scale-up domain, and otherwise a tree.
std::string topology_conf(const InstalledPools& pools);

}  // namespace flopcast::core
