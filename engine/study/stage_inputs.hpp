#pragma once

#include <optional>
#include <vector>

#include "engine/study/cost/cost_study.hpp"
#include "engine/study/fabric/collective_study.hpp"
#include "engine/study/fleet/fleet_study.hpp"
#include "engine/study/run/run_study.hpp"
#include "engine/study/site/site_study.hpp"
#include "models/scenario/resolved.hpp"

namespace flopcast::core {

// What each stage needs, taken from the scenario and from the results of the stages before it. Some refer to their
// arguments.

// The scenario's training job and what came of it. Both are there with a model, and neither without.
struct Trained {
  std::optional<TrainingResult> training;
  std::optional<RunResult> run;

  bool finishes() const { return run && run->finishes; }
};

PoolInput pool_input(const Scenario& scenario, const Pool& pool);
FabricInput fabric_input(const Scenario& scenario);
// These two need a model.
TrainingInput training_input(const Scenario& scenario);
RunInput run_input(const Scenario& scenario, const TrainingInput& job, const TrainingResult& training);
FleetInput fleet_input(const Resolved& resolved, const Trained& trained);
SiteInput site_input(const Scenario& scenario, const std::vector<PoolResult>& pools, const Trained& trained);

// All that is bought.
Bill bill_of(const std::vector<PoolResult>& pools, const SiteResult& site);

// It simulates the work on the rented GPU, if that differs.
CostInput cost_input(const Resolved& resolved, const Trained& trained, const FleetResult& fleet,
                     const std::vector<PoolResult>& pools, const SiteResult& site, Context& context);

}  // namespace flopcast::core
