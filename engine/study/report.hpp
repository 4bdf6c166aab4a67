#pragma once

#include <memory>
#include <vector>

#include "engine/study/fleet/fleet_sizes.hpp"
#include "engine/study/stage_inputs.hpp"

namespace flopcast::core {

struct FabricDetail;
struct FloorDetail;

// Each stage's result. Only `simulate` makes one.
struct Report : Workloads {
  std::vector<PoolResult> pools;
  FleetResult fleet;
  SiteResult site;
  CostResult cost;
  FleetSizing sizing;                                 // where jobs are simulated, beyond the depth of figures
  std::shared_ptr<const FabricDetail> fabric_detail;  // of the first pool, at the depth of charts
  std::shared_ptr<const FloorDetail> floor_detail;    // likewise

  // Out of line, since every file that copies one would otherwise compile them again.
  Report();
  Report(const Report&);
  Report(Report&&) noexcept;
  Report& operator=(const Report&);
  Report& operator=(Report&&) noexcept;
  ~Report();

  Bill bill() const { return bill_of(pools, site); }
  Findings findings() const;  // the gravest first
  // Of the run on the owned cluster, in each draw of the step's error, the failures and the estimated prices.
  std::vector<Usd> run_costs(std::uint64_t seed) const;
  // Those that stay with the design in a comparison or a plan: its warnings, and what it assumes of the buyer.
  Findings warnings() const;
  // Whether it would work at a site with power enough.
  bool works_given_power() const;
};

// The hardware of each pool. Throws InputError.
std::vector<PoolResult> study_pools(const Scenario& scenario, Context& context);

// The scenario with as many GPUs as its service needs, if it leaves their number open. Throws InputError and Cancelled.
Resolved sized_to_service(Resolved resolved, Context& context);
// A service whose replicas each stay in a domain is given one NIC a node, unless the scenario has chosen a fabric.
void thin_idle_fabric(const ServiceNeeds& needs, Document& document);

// Everything that the scenario describes. Throws InputError and Cancelled.
Report simulate(const Resolved& resolved, const Options& options, Context& context);

}  // namespace flopcast::core
