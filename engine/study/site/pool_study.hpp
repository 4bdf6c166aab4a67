#pragma once

#include "engine/sim/core/context.hpp"
#include "models/base/finding.hpp"
#include "models/floor/fabric_bill.hpp"

namespace flopcast::core {

struct PoolInput : FloorInput {
  bool idle = false;  // no simulated job runs on it, and so none would come up against its faults
};

struct FloorFigures {
  int racks = 0, compute_racks = 0, nodes_per_rack = 0, rows = 0;
  int circuits = 0;  // of all feeds
  Metres width, depth;
  Watts fullest_rack;
};

// The hardware of one pool.
struct PoolResult {
  Bill servers;
  FabricSummary fabric;
  FloorFigures floor;
  Findings findings;
  Findings caveats;  // those of them that comparisons and plans repeat
};

PoolResult study_pool(const PoolInput& input, Context& context);

}  // namespace flopcast::core
