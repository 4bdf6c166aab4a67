#pragma once

#include <memory>
#include <vector>

#include "engine/study/fleet/fleet_sizes.hpp"
#include "engine/study/stage_inputs.hpp"

namespace flopcast::core {

struct FabricDetail;

// Each stage's result. Only `simulate` makes one.
struct Report : Trained {
  std::vector<PoolResult> pools;
  FleetResult fleet;
  SiteResult site;
  CostResult cost;
  FleetSizing sizing;                                 // where jobs are simulated, beyond the depth of figures
  std::shared_ptr<const FabricDetail> fabric_detail;  // of the first pool, at the depth of charts

  Bill bill() const { return bill_of(pools, site); }
  Findings findings() const;  // the gravest first
  // Whether it would work at a site with power enough.
  bool works_given_power() const;
};

// Everything that the scenario describes. Throws InputError and Cancelled.
Report simulate(const Resolved& resolved, const Options& options, Context& context);

}  // namespace flopcast::core
