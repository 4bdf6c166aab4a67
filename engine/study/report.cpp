#include "engine/study/report.hpp"

#include <algorithm>

#include "models/scenario.hpp"

namespace flopcast::core {

Bill Report::bill() const {
  Bill all;
  for (const Bill* part : {&servers, &fabric.bill, &site.bill}) all.insert(all.end(), part->begin(), part->end());
  return all;
}

Findings Report::findings() const {
  Findings all;
  const auto add = [&all](const Findings& some) { all.insert(all.end(), some.begin(), some.end()); };
  if (training) add(training->findings);
  if (run) add(run->findings);
  add(site.findings);
  add(fleet.findings);
  add(cost.findings);
  std::ranges::stable_sort(all, std::greater{}, &Finding::severity);
  return all;
}

Report simulate(const Scenario& scenario, const Options& options, Context& context) {
  try {
    Report report;
    report.servers = server_bill(scenario.cluster);
    report.fabric = summarize_fabric(scenario.cluster, needs_storage_network(scenario));
    if (scenario.model) {
      report.training = study_training(scenario.cluster, *scenario.model, scenario.training, scenario.seed,
                                       input_time_per_step(scenario), options, context);
      report.run = study_run(scenario, report, options, context);
    }
    report.site = study_site(scenario, report);
    report.fleet = study_fleet(scenario, report, options, context);
    report.cost = study_cost(scenario, report, options, context);
    price_fleet(scenario, report, options, context);
    return report;
  } catch (const InputError& error) {
    throw scenario.document.located(error);
  }
}

}  // namespace flopcast::core
