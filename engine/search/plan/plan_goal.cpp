#include "engine/search/plan/plan_goal.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "engine/study/run/run_detail.hpp"

namespace flopcast::core {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

template <class Q>
double limit_of(const std::optional<Q>& limit) {
  return limit ? limit->base() : unlimited;
}

void check_question(const Scenario& scenario, const Goal& goal) {
  const PlanLimits& plan = scenario.plan;
  if (!scenario.trains() && (plan.deadline || plan.objective == Objective::fastest)) {
    if (scenario.serving)
      throw InputError(plan.deadline ? "plan.deadline_days" : "plan.objective",
                       "is about a training run, and the scenario only serves. Remove it, or add a training section.");
    throw InputError("model", "missing, so there is no run to finish. Give one, such as \"llama3-70b\".");
  }
  if (plan.max_wait && !scenario.demand.simulated()) {
    throw InputError("plan.max_wait_hours", "no jobs wait. Give demand.jobs or demand.trace, or remove it.");
  }
  if (!goal.wants_small() && !goal.most.has(Metric::capex) && !goal.most.has(Metric::power) && plan.max_gpus == 0) {
    throw InputError("plan", plan.objective
                                 ? "nothing limits the cluster's size. Give max_capex_usd, max_kw or max_gpus."
                                 : "sets no limit. Give deadline_days, max_capex_usd or max_kw, as in "
                                   "--set plan.deadline_days=45.");
  }
}

}  // namespace

Metrics::Metrics() { values_.fill(unlimited); }

bool Metrics::has(Metric metric) const { return std::isfinite((*this)[metric]); }

Candidate candidate_of(SharedDesign design) {
  const Cluster& cluster = design->scenario.cluster;
  const Report& report = design->report;
  const int unit = std::max(cluster.gpus_per_node, cluster.scale_up_domain), size = ceil_div(cluster.gpus, unit);
  Candidate candidate{.sound = report.works_given_power() && (!report.serving || design->meets_targets()),
                      .size = size,
                      .size_used = size};

  Metrics& metrics = candidate.metrics;
  metrics[Metric::capex] = report.cost.capex.base();
  metrics[Metric::power] = report.site.peak_power.base();
  metrics[Metric::cost] = report.cost.present_cost_of_owning.base();
  metrics[Metric::wait] = design->wait().value_or(Seconds{}).base();
  if (design->reference) {
    metrics[Metric::pace] = (1 / design->reference_rate()).base();
  } else if (!report.training && report.serves()) {
    metrics[Metric::pace] = (1 / design->serving_capacity()).base();
    if (design->scenario.only_serves() && !report.serving->sized)
      candidate.size_used = ceil_div(report.serving->gpus_held, unit);
  } else if (design->finishes()) {
    metrics[Metric::time] = report.run->planned.base();
    metrics[Metric::pace] = report.run->mean.base() / design->scenario.training.tokens;
    // In racks, the spares are among the GPUs that the job leaves.
    const int spare = unit > cluster.gpus_per_node ? report.run->detail->paying_spares * cluster.gpus_per_node : 0;
    if (!design->wait()) candidate.size_used = std::min(size, ceil_div(report.training->layout.gpus() + spare, unit));
  }
  candidate.design = std::move(design);
  return candidate;
}

void Candidate::take_slower(const Metrics& other) {
  for (const Metric metric : {Metric::time, Metric::pace}) metrics[metric] = std::max(metrics[metric], other[metric]);
}

double Goal::constraint_ratio(const Metrics& metrics, const std::array<Metric, 3>& which) const {
  double worst = 0;
  for (const Metric metric : which) {
    if (most.has(metric) && metrics[metric] > 0) worst = std::max(worst, metrics[metric] / most[metric]);
  }
  return worst;
}

bool Goal::met_by(const Candidate& candidate) const {
  return candidate.sound && constraint_ratio(candidate.metrics, falling_metrics) <= 1 &&
         constraint_ratio(candidate.metrics, rising_metrics) <= 1;
}

bool Goal::prefers(const Candidate& a, const Candidate& b) const {
  return std::tuple(a.metrics[least], a.metrics[Metric::cost]) < std::tuple(b.metrics[least], b.metrics[Metric::cost]);
}

Goal goal_of(const Scenario& scenario) {
  const PlanLimits& plan = scenario.plan;
  const Objective grow = scenario.trains() ? Objective::fastest : Objective::most_work;
  const bool given_load =
      !scenario.trains() && scenario.serving && scenario.serving->arrivals() != RequestArrivals::at_once;
  const Objective objective =
      plan.objective.value_or(plan.deadline || plan.max_wait || given_load ? Objective::cheapest : grow);
  Goal goal{objective == Objective::cheapest  ? Metric::cost
            : objective == Objective::fastest ? Metric::time
                                              : Metric::pace};
  goal.most[Metric::time] = limit_of(plan.deadline);
  goal.most[Metric::wait] = limit_of(plan.max_wait);
  goal.most[Metric::capex] = limit_of(plan.max_capex);
  goal.most[Metric::power] = std::min(limit_of(plan.max_power), limit_of(scenario.cluster.facility.site_limit));
  goal.confidence = plan.confidence;
  check_question(scenario, goal);
  return goal;
}

std::string limit_key(const Scenario& scenario, Metric metric) {
  if (metric == Metric::time) return "plan.deadline_days";
  if (metric == Metric::wait) return "plan.max_wait_hours";
  if (metric == Metric::capex) return "plan.max_capex_usd";
  const bool site_binds = limit_of(scenario.cluster.facility.site_limit) < limit_of(scenario.plan.max_power);
  return site_binds ? "cluster.facility.site_kw" : "plan.max_kw";
}

}  // namespace flopcast::core
