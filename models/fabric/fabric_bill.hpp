#pragma once
#include <vector>

#include "models/hardware/machine.hpp"

namespace flopcast::core {

struct FabricSummary {
  std::vector<int> switches_per_tier, cables_per_tier;  // leaves first; the first cables join nodes to leaves
  Bandwidth bisection;                                  // in one direction
  Bill bill;  // compute NICs, switches and cables, then the storage and management networks
  Usd cost;   // of the compute fabric alone
};

FabricSummary summarize_fabric(const Machine& machine, bool storage_network);

}  // namespace flopcast::core
