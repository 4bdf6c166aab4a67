#pragma once
#include <string>

#include "engine/study/installation.hpp"

namespace flopcast::core {

// A topology and a flavor for each pool, and a queue for each team.
std::string kueue_yaml(const Installation& installation, const Demand& demand);
// Gives the nodes the labels that those select.
std::string node_labels_script(const InstalledPools& pools);
// A worker group for each pool, with a pod a node.
std::string raycluster_yaml(const std::string& cluster_name, const InstalledPools& pools);

}  // namespace flopcast::core
