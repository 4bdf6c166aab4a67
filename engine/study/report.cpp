#include "engine/study/report.hpp"

#include <algorithm>

#include "engine/study/fabric/fabric_findings.hpp"
#include "engine/study/fabric/fabric_study.hpp"
#include "models/scenario/scenario.hpp"

namespace flopcast::core {

Bill Report::bill() const {
  Bill all;
  for (const Bill* part : {&servers, &fabric.bill, &site.bill}) all.insert(all.end(), part->begin(), part->end());
  return all;
}

Findings Report::findings() const {
  Findings all = fabric_findings;
  const auto add = [&all](const Findings& some) { all.insert(all.end(), some.begin(), some.end()); };
  if (training) add(training->findings);
  if (run) add(run->findings);
  add(site.findings);
  add(fleet.findings);
  add(cost.findings);
  std::ranges::stable_sort(all, std::greater{}, &Finding::severity);
  return all;
}

Report simulate_after(const Scenario& scenario, std::optional<TrainingResult> training, const Options& options,
                      Context& context) {
  Report report{.servers = server_bill(scenario.cluster),
                .fabric = summarize_fabric(scenario.cluster, needs_storage_network(scenario)),
                .training = std::move(training)};
  report.fabric_findings = design_findings(scenario.cluster, report.fabric);
  if (report.training) {
    report.run = study_run(scenario, report, options, context);
  } else {
    std::ranges::move(fault_findings(scenario.cluster, context), std::back_inserter(report.fabric_findings));
  }
  report.site = study_site(scenario, report);
  report.fleet = study_fleet(scenario, report, options, context);
  report.cost = study_cost(scenario, report, options, context);
  price_fleet(scenario, report, options, context);
  if (options.depth == Depth::charts) {
    report.fabric_detail = std::make_shared<FabricDetail>(
        study_fabric_detail(scenario, report.training ? &*report.training : nullptr, context));
  }
  return report;
}

Report simulate(const Scenario& scenario, const Options& options, Context& context) {
  try {
    std::optional<TrainingResult> training;
    if (scenario.model) {
      training = study_training(scenario.cluster, *scenario.model, scenario.training, scenario.seed,
                                input_time_per_step(scenario), options, context);
    }
    return simulate_after(scenario, std::move(training), options, context);
  } catch (const InputError& error) {
    throw scenario.document.located(error);
  }
}

}  // namespace flopcast::core
