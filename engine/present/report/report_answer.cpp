#include "engine/present/report/report_answer.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <iterator>

#include "engine/present/report/caveats.hpp"
#include "engine/present/report/report_sections.hpp"
#include "engine/present/report/serving_views.hpp"
#include "engine/present/report/token_cost_views.hpp"
#include "engine/study/cost/cost_detail.hpp"
#include "engine/study/report.hpp"
#include "models/base/format.hpp"
#include "models/base/version.hpp"
#include "models/scenario/resolved.hpp"

namespace flopcast::core {
namespace {

std::string training_verdict(const Scenario& scenario, const Report& report) {
  if (!report.training->fits()) return "The model does not fit in the GPUs' memory, so these figures are hypothetical.";
  if (!report.run->finishes) return "The run cannot finish.";
  return fmt::format("{} tokens take {} at {} MFU.", abbreviated(scenario.training.tokens), readable(report.run->p50),
                     percent(report.training->step.mfu));
}

// In place of the cluster's own verdict, unless it has other work.
std::string with_service(const Scenario& scenario, const Report& report) {
  std::string text = serving_verdict(*scenario.serving, *report.serving);
  const CostModel& costs = report.cost.detail->model;
  if (costs.tokens && !report.serving->outcome.overloaded)
    text += " " + token_verdict(costs) + cheaper_api_text(costs, scenario.finance);
  return scenario.only_serves() ? text : text + " " + report.cost.verdict;
}

std::string capex_note(const Scenario& scenario, Usd capex) {
  int bought = 0;
  for (const Pool* pool : scenario.pools()) bought += pool->owned() ? 0 : pool->gpus;
  if (bought == 0) return "every pool is already owned";
  return fmt::format("{} a GPU{}", readable(capex / bought), scenario.has_pools() ? " that is bought" : "");
}

Page overview(const Scenario& scenario, const Report& report, const Findings& findings) {
  Figures figures;
  std::string verdict = report.serving ? with_service(scenario, report) : report.cost.verdict;
  if (report.training) {
    const StepResult& step = report.training->step;
    const RunResult& run = *report.run;
    verdict.insert(0, training_verdict(scenario, report) + " ");
    figures.push_back(
        {"MFU", percent(step.mfu),
         fmt::format("{} a step, give or take {}", readable(step.time), percent(report.training->time_error, 0))});
    figures.push_back(
        {"Time to train", run.finishes ? readable(run.p50) : "never",
         run.finishes ? fmt::format("{} at p90; goodput {}", readable(run.p90), percent(run.goodput, 0)) : ""});
  }
  if (const std::optional<Usd>& tokens = report.cost.million_served_tokens)
    std::ranges::move(priced_serving_figures(*scenario.serving, *report.serving, *tokens), std::back_inserter(figures));
  if (!scenario.only_serves())
    figures.push_back({"Utilization", percent(report.fleet.utilization, 0), "allocated over owned GPU-hours"});
  figures.push_back({"Power", readable(report.site.busy_it_power * report.site.pue),
                     fmt::format("with cooling; {} IT nameplate", readable(report.site.peak_power))});
  figures.push_back({"Capex", readable(report.cost.capex), capex_note(scenario, report.cost.capex)});
  figures.push_back(
      {"Owned GPU-hour", readable(report.cost.levelized_gpu_rate * units::hour),
       fmt::format("levelized over {:g} years, before tax{}", scenario.finance.horizon / units::year,
                   scenario.more_pools.empty() ? "" : fmt::format("; one {}'s work", scenario.cluster.gpu.name))});
  if (const std::string caveats = caveats_text(report); !caveats.empty()) verdict += fmt::format(" But {}.", caveats);
  Page page{"Overview", {Paragraph{verdict, true}, figures}};
  if (!findings.empty()) page.blocks.emplace_back(findings);
  return page;
}

Value scenario_edit_data(const ScenarioEdit& edit) {
  const auto as_set_takes_it = [](const auto& setting) { return setting.first + "=" + setting.second; };
  return Value::object({{"label", edit.label}, {"settings", Value::list_of(edit.settings, as_set_takes_it)}});
}

}  // namespace

Answer blank_answer(const Resolved& resolved) {
  return blank_answer(resolved.scenario.name, resolved.library->catalog);
}

Answer blank_answer(const std::string& title, const Catalog& catalog) {
  Answer answer{title};
  answer.data =
      Value::object({{"flopcast_version", program_version()}, {"catalog_version", catalog.version()}, {"name", title}});
  return answer;
}

void record_findings(const Findings& findings, Answer& answer) {
  answer.workable = workable(findings);
  answer.data.set("findings", Value::list_of(findings, [](const Finding& finding) {
                    return Value::object({{"severity", name_of(finding.severity)},
                                          {"code", finding.code},
                                          {"message", finding.message},
                                          {"remedies", Value::list_of(finding.remedies, scenario_edit_data)}});
                  }));
}

Answer present(const Resolved& resolved, const Report& report) {
  const ShownCurrency shown(resolved.scenario.finance.currency);
  Answer answer = blank_answer(resolved);
  const Findings findings = report.findings();
  answer.pages.push_back(overview(resolved.scenario, report, findings));
  for (const auto add :
       {add_pools, add_training, add_serving, add_fabric, add_racks, add_run_and_site, add_fleet, add_cost})
    add(resolved.scenario, report, answer);
  record_findings(findings, answer);
  return answer;
}

}  // namespace flopcast::core
