#include "engine/commands/handlers.hpp"
#include "engine/io/scenario/scenario_writer.hpp"
#include "engine/present/designs/advice_answer.hpp"
#include "engine/present/designs/comparison_answer.hpp"
#include "engine/present/designs/growth_answer.hpp"
#include "engine/present/designs/plan_answer.hpp"
#include "engine/present/report/report_answer.hpp"
#include "engine/search/compare/advice.hpp"
#include "engine/search/compare/comparison.hpp"
#include "engine/search/plan/growth_plan.hpp"
#include "engine/search/plan/plan.hpp"

namespace flopcast::core {
namespace {

ListedDesign listed(const std::string& label, const SharedDesign& design) {
  return {label, design, {design, &design->report}};
}

Outcome growth_outcome(const PlanRequest& request, Context& context) {
  const GrowthPlan result = plan_growth(*request.scenario, context);
  Outcome outcome{.answer = with_portable_scenarios(present(*request.scenario, result)),
                  .scenario = result.options.empty() ? request.scenario : result.options.front().trial.design,
                  .interrupted = result.interrupted};
  for (std::size_t i = 0; i < result.options.size(); ++i)
    outcome.designs.push_back(listed(option_text(result, i), result.options[i].trial.design));
  return outcome;
}

}  // namespace

Outcome handle(const SimulateRequest& request, Context& context) {
  // NOLINTNEXTLINE(modernize-make-shared): built in place, as a scenario is
  const std::shared_ptr<const Report> report(new Report(simulate(*request.scenario, request.options, context)));
  return {present(*request.scenario, *report), request.scenario, report};
}

Outcome handle(const CompareRequest& request, Context& context) {
  const std::vector<NamedDesign> inputs = named_designs(request.documents, Grid(request.variations, most_compared));
  const ShownCurrency shown(resolve(inputs.front().document, *request.library).scenario.finance.currency);
  const Comparison comparison = compare(inputs, *request.library, {request.depth}, context);
  Outcome outcome{present(comparison), comparison.designs.front().design};
  for (const Compared& each : comparison.designs) outcome.designs.push_back(listed(each.label, each.design));
  return outcome;
}

Request comparison_or_sweep(CompareRequest request, int most_rows) {
  if (request.documents.size() != 1 || Grid(request.variations, most_rows).size() <= most_compared) return request;
  return SweepRequest{.library = request.library,
                      .document = request.documents.front(),
                      .variations = request.variations,
                      .most_rows = most_rows};
}

Outcome handle(const PlanRequest& request, Context& context) {
  if (plans_growth(request.scenario->scenario)) return growth_outcome(request, context);
  const Plan result = plan(*request.scenario, context);
  Outcome outcome{.answer = with_portable_scenarios(present(*request.scenario, result)),
                  .scenario = result.designs.empty() ? request.scenario : result.designs.front().design,
                  .interrupted = result.interrupted};
  for (const Candidate& each : result.designs)
    outcome.designs.push_back(listed(each.design->scenario.name, each.design));
  return outcome;
}

Outcome handle(const AdviseRequest& request, Context& context) {
  return {present(advise(*request.scenario, context)), request.scenario};
}

}  // namespace flopcast::core
