#pragma once
#include <memory>
#include <optional>

#include "engine/study/cost/cost_study.hpp"
#include "engine/study/fleet/fleet_study.hpp"
#include "engine/study/run/run_study.hpp"
#include "engine/study/site/site_study.hpp"
#include "engine/study/training/training_study.hpp"
#include "models/fabric/fabric_bill.hpp"

namespace flopcast::core {

struct FabricDetail;

struct Report {
  Bill servers;
  FabricSummary fabric;
  Findings fabric_findings;
  std::shared_ptr<const FabricDetail> fabric_detail;  // at the depth of charts
  std::optional<TrainingResult> training;             // with a model
  std::optional<RunResult> run;                       // likewise
  SiteResult site;
  FleetResult fleet;
  CostResult cost;

  Bill bill() const;
  Findings findings() const;  // the gravest first
};

// Everything that the scenario describes. Throws InputError and Cancelled.
Report simulate(const Scenario& scenario, const Options& options, Context& context);
// The same from a step that is already known.
Report simulate_after(const Scenario& scenario, std::optional<TrainingResult> training, const Options& options,
                      Context& context);

}  // namespace flopcast::core
