#pragma once

#include <optional>

#include "engine/sim/core/context.hpp"
#include "models/base/finding.hpp"
#include "models/fabric/fabric_bill.hpp"

namespace flopcast::core {

struct PoolInput {
  const Machine& machine;
  std::optional<StorageTraffic> storage_network;
  int spare_nodes = 0;
  bool idle = false;  // no simulated job runs on it, and so none would come up against its faults
};

// The hardware of one pool.
struct PoolResult {
  Bill servers;
  FabricSummary fabric;
  Findings findings;
  std::optional<Finding> queue_pairs;  // one of them, which comparisons and plans repeat
};

PoolResult study_pool(const PoolInput& input, Context& context);

}  // namespace flopcast::core
