#include "engine/search/plan/growth_trials.hpp"

#include "engine/search/plan/plan_space.hpp"
#include "engine/sim/core/parallel.hpp"
#include "engine/sim/core/tried_design.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

TriedDesign growth_as_tried(int number, const GrowthTrial& trial, const GrowthSpace& space) {
  return {.key = std::to_string(number),
          .name = growth_text(space, trial.growth),
          .meets_limits = trial.meets_limits(),
          .present_cost = trial.cost(),
          .capex = trial.design->report.cost.capex,
          .currency = trial.design->scenario.finance.currency};
}

}  // namespace

bool GrowthTrial::beats(const GrowthTrial& other) const {
  if (!design || !other.design) return design != nullptr;
  if (meets_limits() != other.meets_limits()) return meets_limits();
  if (meets_limits()) return cost() < other.cost();
  const auto falls_short = [](const Design& each) { return std::pair(each.report.fleet.shortfall, each.wait()); };
  return falls_short(*design) < falls_short(*other.design);
}

GrowthTrial GrowthTrials::only_priced(const Growth& growth) const try {
  const SharedDesign design = priced(resolve(space_.document_of(growth), *space_.base.library), context_).design;
  const Report& report = design->report;
  const PlanLimits& limits = design->scenario.plan;
  std::string obstacle = design->problem();
  if (limits.max_power && report.site.peak_power > *limits.max_power)
    obstacle = fmt::format("Its nameplate of {} is over plan.max_kw.", readable(report.site.peak_power));
  if (limits.max_capex && report.cost.capex > *limits.max_capex)
    obstacle = fmt::format("Its capex of {} is over plan.max_capex_usd.", readable(report.cost.capex));
  return {growth, obstacle.empty() ? design : nullptr, obstacle};
} catch (const InputError& error) {
  return {growth, nullptr, reason_for(error)};
}

std::vector<Growth> GrowthTrials::ranked(std::vector<Growth> growths, Estimates& estimates) const {
  std::vector<decltype(estimates.costs)::iterator> unknown;
  for (Growth& growth : growths) {
    growth.tidy();
    if (const auto [entry, is_new] = estimates.costs.try_emplace(growth); is_new) unknown.push_back(entry);
  }
  for_each_index(count_of(unknown), [&](int i) {
    auto& [growth, cost] = *unknown[i];
    if (const SharedDesign design = only_priced(growth).design) cost = estimates.demand.cost_on(*design, context_);
  });
  std::multimap<Usd, Growth> by_cost;
  for (std::size_t i = 0; i < growths.size(); ++i) {
    const std::optional<Usd> cost = estimates.costs.at(growths[i]);
    if (cost && std::ranges::count(std::span(growths).first(i), growths[i]) == 0) by_cost.emplace(*cost, growths[i]);
  }
  growths.clear();
  for (const auto& [cost, growth] : by_cost) growths.push_back(growth);
  return growths;
}

Growth GrowthTrials::within_limits(Growth growth, std::size_t addition) const {
  int& units = growth.additions[addition].units;
  const GpuOnOffer& type = space_.types[growth.additions[addition].type];
  const Scenario& scenario = space_.base.scenario;
  const Facility& site = scenario.cluster.facility;
  const bool limited = site.site_limit || site.site_racks || scenario.plan.max_power || scenario.plan.max_capex;
  int allowed = type.fewest_units - 1, refused = std::min(std::max(units, type.fewest_units), type.most_units) + 1;
  for (units = refused - 1; refused - allowed > 1; units = (allowed + refused) / 2)
    (!limited || only_priced(growth).design ? allowed : refused) = units;
  units = allowed;
  if (allowed < type.fewest_units)
    growth.additions.erase(growth.additions.begin() + static_cast<std::ptrdiff_t>(addition));
  return growth;
}

GrowthTrial GrowthTrials::tried(const Growth& growth) const try {
  if (GrowthTrial unsimulated = only_priced(growth); !unsimulated.design) return unsimulated;
  const std::optional<Seconds> max_wait = space_.base.scenario.plan.max_wait;
  GrowthTrial trial{growth};
  trial.design = simulate_design(space_.document_of(growth), *space_.base.library, {Depth::figures}, context_);
  const Design& design = *trial.design;
  trial.obstacle = design.problem();
  if (trial.meets_limits() && !design.keeps_up())
    trial.obstacle = fmt::format("{} of the work is not done, and may not go to the cloud.",
                                 percent(design.report.fleet.shortfall, 0));
  if (trial.meets_limits() && max_wait && design.wait() > *max_wait + units::second)
    trial.obstacle = fmt::format("Its p95 wait of {} is over plan.max_wait_hours.", readable(*design.wait()));
  return trial;
} catch (const InputError& error) {
  return {growth, nullptr, reason_for(error)};
}

const GrowthTrial& GrowthTrials::best_of(std::vector<Growth> growths) {
  std::vector<Growth> untried;
  for (Growth& growth : growths) {
    growth.tidy();
    if (!trials_.contains(growth) && std::ranges::count(untried, growth) == 0) untried.push_back(growth);
  }
  std::vector<GrowthTrial> results(untried.size());
  for_each_index(count_of(untried), [&](int i) {
    results[i] = tried(untried[i]);
    if (context_.on_design_tried && results[i].design)
      context_.on_design_tried(growth_as_tried(count() + i, results[i], space_));
  });
  for (GrowthTrial& trial : results) trials_.emplace(trial.growth, trial);
  const GrowthTrial* best = &trials_.at(growths.front());
  for (const Growth& growth : growths) {
    if (trials_.at(growth).beats(*best)) best = &trials_.at(growth);
  }
  return *best;
}

const GrowthTrial* GrowthTrials::best_where(const std::function<bool(const Growth&)>& test) const {
  const GrowthTrial* best = nullptr;
  for (const auto& [growth, trial] : trials_) {
    if (trial.meets_limits() && test(growth) && (best == nullptr || trial.beats(*best))) best = &trial;
  }
  return best;
}

}  // namespace flopcast::core
