#include "engine/present/designs/plan_text.hpp"

#include <fmt/core.h>
#include <cmath>

#include "engine/present/designs/design_figures.hpp"
#include "engine/present/designs/planned_design.hpp"
#include "engine/present/report/caveats.hpp"
#include "engine/present/report/token_cost_views.hpp"
#include "engine/study/cost/cost_detail.hpp"
#include "models/base/format.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

std::string_view limit_name(Metric metric) {
  if (metric == Metric::time) return "the deadline";
  if (metric == Metric::wait) return "the limit on waits";
  return metric == Metric::capex ? "the budget" : "the power limit";
}

// To three digits, so that a limit set to the figure shown is enough.
double rounded_up(double number) {
  if (number <= 0) return 0;
  const double step = std::pow(10, std::floor(std::log10(number)) - 2);
  return std::ceil(number / step) * step;
}

std::string limit_text(double number) { return number < 1000 ? fmt::format("{:g}", number) : with_commas(number); }

std::string binding_text(const Scenario& scenario, const Plan& plan) {
  if (!plan.binding) {
    if (scenario.only_serves() && plan.goal.wants_small())
      return "What decides the size is the service: it needs that many nodes.";
    return plan.goal.wants_small() ? "No limit binds: no smaller cluster is allowed, or can run the job."
                                   : "No limit binds but plan.max_gpus.";
  }
  const Metric limit = *plan.binding;
  return fmt::format("What binds is {} ({}): {} of {}.", limit_name(limit), limit_key(scenario, limit),
                     metric_text(limit, plan.designs.front().metrics[limit]),
                     metric_text(limit, plan.goal.most[limit]));
}

std::string runner_up_text(const Plan& plan) {
  if (plan.best_of_type.size() < 2) return "";
  const Candidate& second = plan.designs[plan.best_of_type[1]];
  const Metric least = plan.goal.least;
  const double winning = plan.designs.front().metrics[least],
               excess = winning > 0 ? second.metrics[least] / winning - 1 : 0;
  return fmt::format(" The best with another GPU, {}, {} {} {}.", design_summary(*second.design),
                     least == Metric::cost ? "costs" : "takes", percent(excess),
                     least == Metric::cost ? "more to own" : "longer for the same work");
}

std::string renting_text(const CostResult& cost) {
  if (!cost.run_owned) return cost.million_served_tokens ? " " + token_verdict(cost.detail->model) : "";
  const std::string owned =
      fmt::format("The run's share of the cost of owning, with the cluster in use for the rest of its life, is {}.",
                  readable(*cost.run_owned));
  if (!cost.run_rented) return " No on-demand price is known for this GPU. " + owned;
  return fmt::format(" Renting these GPUs on demand for the run alone would cost {}. {}", readable(*cost.run_rented),
                     owned);
}

}  // namespace

double limit_unit(Metric metric) {
  if (metric == Metric::time) return units::day.base();
  if (metric == Metric::wait) return units::hour.base();
  return metric == Metric::power ? units::kilowatt.base() : units::usd.base();
}

std::string metric_text(Metric metric, double value) {
  if (!std::isfinite(value)) return "-";
  if (falls_with_size(metric)) return readable(Seconds(value));
  return metric == Metric::power ? readable(Watts(value)) : readable(Usd(value));
}

std::string losing_reason(const Goal& goal, const Candidate& winner, const Candidate& candidate) {
  if (!candidate.sound) return "cannot work";
  for (const Metric metric : limited_metrics) {
    if (candidate.metrics[metric] > goal.most[metric]) return fmt::format("breaks {}", limit_name(metric));
  }
  if (!goal.wants_small() && candidate.metrics[goal.least] > (1 + as_quick) * winner.metrics[goal.least])
    return "slower";
  if (candidate.metrics[Metric::cost] > winner.metrics[Metric::cost])
    return goal.wants_small() ? "costs more" : "no quicker, and costs more";
  return "";
}

std::string winner_text(const Plan& plan) {
  const Design& winner = *plan.designs.front().design;
  const Metric least = plan.goal.least;
  const char* claim = least == Metric::cost ? "cheapest" : least == Metric::time ? "fastest" : "most productive";
  const std::string run = winner.finishes()
                              ? fmt::format(", and {:g}% of runs end within {}{}", 100 * plan.goal.confidence,
                                            metric_text(Metric::time, plan.designs.front().metrics[Metric::time]),
                                            plan.designs.front().scattered_time ? ", even on scattered nodes" : "")
                              : "";
  const std::string caveats = caveats_text(winner.report);
  return fmt::format("The {} cluster {} is {}. It costs {} to buy and is rated at {}{}.{}", claim,
                     plan.interrupted ? "found so far" : "within the limits", design_summary(winner),
                     readable(winner.report.cost.capex), readable(winner.report.site.peak_power), run,
                     caveats.empty() ? "" : " But " + caveats + ".");
}

std::string reasons_text(const Scenario& scenario, const Plan& plan) {
  const std::string reasons = plan.interrupted ? "" : binding_text(scenario, plan) + runner_up_text(plan);
  return std::string(trimmed(reasons + renting_text(plan.designs.front().design->report.cost)));
}

std::string no_plan_text(const Scenario& scenario, const Plan& plan) {
  if (plan.interrupted && plan.relaxations.empty()) return "No design that meets the limits had been found.";
  std::vector<std::string> options;
  for (const auto& [limits, candidate] : plan.relaxations) {
    std::vector<std::string> raises;
    for (const Metric limit : limits) {
      const double needed = rounded_up(candidate.metrics[limit] / limit_unit(limit));
      raises.push_back(fmt::format("{} from {} to {}", limit_key(scenario, limit),
                                   limit_text(plan.goal.most[limit] / limit_unit(limit)), limit_text(needed)));
    }
    options.push_back(fmt::format("{} (for {})", joined(raises, " and "), design_summary(*candidate.design)));
  }
  if (options.empty()) {
    return "No design works, whatever the limits. Widen plan.min_gpus and max_gpus, add GPU types, or leave more of "
           "the layout open.";
  }
  return fmt::format("No design meets the limits. Raise {}.", joined(options, ", or "));
}

}  // namespace flopcast::core
