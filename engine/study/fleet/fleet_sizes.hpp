#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "engine/study/fleet/fleet_detail.hpp"
#include "engine/study/fleet/fleet_study.hpp"

namespace flopcast::core {

// The same work on a cluster of another size.
struct SizePoint {
  int gpus = 0;
  double utilization = 0;
  Waits waits;
  int too_large = 0, left_waiting = 0;  // jobs
  double cloud_share = 0;               // of the GPU time used
  bool site_carries_it = true;
  std::optional<Usd> present_cost;
  std::optional<UsdRate> gpu_rate;
};

struct FleetSizing {
  std::vector<Usd> team_costs;   // shares of the present cost of owning, by team
  std::vector<SizePoint> sizes;  // ascending, the pool's own among them
  std::optional<int> knee_gpus;  // the least of the sizes that runs every job and keeps to the target wait
};

struct SizePrice {
  bool site_carries_it = true;
  Usd present_cost;
  UsdRate gpu_rate;
};

// Of owning so many GPUs for that use. Threads call it together. Throws InputError if they cannot be built.
using PriceOfSize = std::function<SizePrice(int gpus, const FleetResult& use)>;

struct SizingInput {
  const FleetInput& fleet;
  const FleetSummary& summary;  // on the pool as it is
  Usd present_cost;
  PriceOfSize price;
};

// What each team costs, and the same work on smaller and larger clusters.
FleetSizing study_sizing(const SizingInput& input, Context& context);
// Measured use on smaller and larger clusters, each of which rents what it cannot hold.
FleetSizing study_measured_sizing(const FleetInput& input, const MeasuredFleet& fleet, const PriceOfSize& price);

}  // namespace flopcast::core
