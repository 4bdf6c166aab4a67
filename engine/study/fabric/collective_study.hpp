#pragma once
#include <optional>
#include <string>
#include <vector>

#include "engine/sim/core/context.hpp"
#include "models/base/finding.hpp"
#include "models/base/units.hpp"
#include "models/collectives/collective.hpp"
#include "models/training/training.hpp"

namespace flopcast::core {

// A machine whose GPUs are handed out in some order.
struct FabricInput {
  const Machine& machine;
  Placement placement = Placement::packed;
  std::uint64_t seed = 1;
};

struct CollectiveRequest {
  Collective collective = Collective::all_reduce;
  Algorithm algorithm = Algorithm::automatic;
  std::vector<Bytes> sizes;
  bool exact = false;
  bool rows_only = false;
};

struct CollectiveRow {
  Bytes size;
  Seconds time;
  Algorithm algorithm = Algorithm::ring;
  Protocol protocol = Protocol::simple;
  Bandwidth algorithm_bandwidth, bus_bandwidth;  // zero for a group of one
};

struct BusyLink {
  std::string name;
  double utilization = 0;  // of its line rate
  int others_as_busy = 0;  // of the same kind
};

struct CollectiveResult {
  Collective collective = Collective::all_reduce;
  int ranks = 0;
  std::vector<CollectiveRow> rows;
  // At the largest size.
  std::vector<BusyLink> busiest;
  std::vector<Bandwidth> over_seeds;  // bus bandwidth, ascending; empty where nothing is drawn at random
  Findings findings;
};

// From 8 bytes to 16 GiB, `factor` apart.
std::vector<Bytes> usual_sizes(int factor);

// Throws InputError if NCCL would not run the algorithm here.
CollectiveResult study_collective(const FabricInput& input, const CollectiveRequest& request, Context& context);

}  // namespace flopcast::core
