#pragma once
#include <vector>

#include "models/floor/cable_order.hpp"

namespace flopcast::core {

struct FabricSummary {
  std::vector<int> switches_per_tier,
      cables_per_tier;  // of all planes, leaves first; the first cables join nodes to leaves
  Bandwidth bisection;  // in one direction
  Bill bill;            // compute NICs, switches and cables, then the storage and management networks
  Usd cost;             // of the compute fabric alone
  std::vector<CableOrder> cables;
};

FabricSummary summarize_fabric(const Floor& floor);

// The same parts at the same cost, with cables by length and their transceivers apart.
Bill itemized_networks(const Floor& floor);

}  // namespace flopcast::core
