#pragma once

#include <optional>
#include <vector>

#include "engine/study/cost/cost_study.hpp"
#include "engine/study/fabric/collective_study.hpp"
#include "engine/study/fleet/fleet_study.hpp"
#include "engine/study/run/run_study.hpp"
#include "engine/study/serving/serving_study.hpp"
#include "engine/study/site/site_study.hpp"
#include "models/scenario/resolved.hpp"

namespace flopcast::core {

struct InstalledPool;

// What each stage needs, taken from the scenario and from the results of the stages before it. Some refer to their
// arguments.

// The scenario's training job and what came of it. Both are there, or neither.
struct Trained {
  std::optional<TrainingResult> training;
  std::optional<RunResult> run;

  bool finishes() const { return run && run->finishes; }
};

// With its service.
struct Workloads : Trained {
  std::optional<ServingResult> serving;

  bool serves() const { return serving && serving->serves(); }
};

PoolInput pool_input(const Scenario& scenario, const Pool& pool);
// It refers to the scenario. Throws InputError.
std::shared_ptr<const InstalledPool> installed_pool(const Scenario& scenario, int index);
FabricInput fabric_input(const Scenario& scenario);
// With the GPUs that a training job leaves, or all of them if it leaves none.
ServingInput serving_input(const Scenario& scenario);
// These two need a scenario that trains.
TrainingInput training_input(const Scenario& scenario);
RunInput run_input(const Scenario& scenario, const TrainingInput& job, const TrainingResult& training);
FleetInput fleet_input(const Resolved& resolved, const Workloads& work);
SiteInput site_input(const Scenario& scenario, const std::vector<PoolResult>& pools, const Workloads& work);

// The same network with the rented GPU, if the work must be simulated on that too.
std::optional<Machine> rented_machine(const Scenario& scenario);

// All that is bought.
Bill bill_of(const std::vector<PoolResult>& pools, const SiteResult& site);

// It simulates the work on the rented GPU, if that differs. `worked_on` is the scenario that gave `work`, if another.
CostInput cost_input(const Resolved& resolved, const Workloads& work, const FleetResult& fleet,
                     const std::vector<PoolResult>& pools, const SiteResult& site, Context& context,
                     const Resolved* worked_on = nullptr);

}  // namespace flopcast::core
