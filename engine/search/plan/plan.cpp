#include "engine/search/plan/plan.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "engine/search/plan/plan_chances.hpp"
#include "engine/search/plan/planner.hpp"

namespace flopcast::core {
namespace {

// The front is sampled by asking for the quickest design at a few costs, above the cheapest winner's or below the
// quickest's. Every GPU type is tried at each, so that none is on the front only for want of a rival.
std::vector<Goal> front_budgets(const Goal& goal, const Candidate& winner) {
  const Metric speed = goal.least != Metric::pace && winner.metrics.has(Metric::time) ? Metric::time : Metric::pace;
  std::vector<Goal> budgets;
  for (const double factor : {1.4, 2.0, 2.8, 4.0}) {
    Goal& budget = budgets.emplace_back(Goal{speed, goal.most});
    budget.most[Metric::cost] = winner.metrics[Metric::cost] * (goal.wants_small() ? factor : 1 / factor);
  }
  return budgets;
}

std::vector<const Candidate*> front_of(const Planner& planner, const Goal& goal) {
  std::vector<const Candidate*> front{planner.best(goal, Evidence::full)->candidate};
  for (const Goal& budget : front_budgets(goal, *front.front())) {
    const auto quickest = planner.best(budget, Evidence::packed);
    if (quickest && quickest->candidate != front.back()) front.push_back(quickest->candidate);
  }
  if (!goal.wants_small()) std::ranges::reverse(front);
  return front;
}

void list_designs(const Planner& planner, Plan& result) {
  const Goal& goal = result.goal;
  std::vector<const Candidate*> leaders;
  for (int type = 0; type < count_of(planner.spaces()); ++type) {
    if (const auto leader = planner.best(goal, Evidence::full, type)) leaders.push_back(leader->candidate);
  }
  const std::vector<const Candidate*> front = front_of(planner, goal);
  std::vector<const Candidate*> listed = leaders;
  std::ranges::copy_if(front, std::back_inserter(listed),
                       [&](const Candidate* each) { return std::ranges::count(leaders, each) == 0; });
  std::ranges::stable_sort(listed, [&](const Candidate* a, const Candidate* b) { return goal.prefers(*a, *b); });
  const Candidate* winner = planner.best(goal, Evidence::full)->candidate;
  std::ranges::stable_partition(listed, [winner](const Candidate* each) { return each == winner; });

  const auto index_of = [&](const Candidate* each) {
    return static_cast<int>(std::ranges::find(listed, each) - listed.begin());
  };
  for (const Candidate* each : listed) result.designs.push_back(*each);
  std::ranges::transform(front, std::back_inserter(result.front), index_of);
  std::ranges::transform(leaders, std::back_inserter(result.best_of_type), index_of);
  std::ranges::sort(result.best_of_type);
  result.chances_best = chances_best(result.designs, goal);
}

// The limit that the next size breaks furthest. Where that size is refused, the limit that the winner comes nearest.
std::optional<Metric> binding_limit(const Plan& result, const PlanSpace& space) {
  const Goal& goal = result.goal;
  const Candidate& winner = result.designs.front();
  if (winner.size == (goal.wants_small() ? space.least_size : space.most_size)) return std::nullopt;
  const bool resized = !result.near_misses.empty() && result.near_misses.front().size != winner.size;
  const Candidate& next = resized ? result.near_misses.front() : winner;
  std::optional<Metric> binding;
  double tightest = 0;
  for (const Metric metric : limited_metrics) {
    const bool opposes = goal.wants_small() == falls_with_size(metric);
    const double share = next.metrics[metric] / goal.most[metric];
    if (!opposes || !goal.most.has(metric) || !(share > tightest)) continue;
    binding = metric;
    tightest = share;
  }
  const bool memory_decides = goal.wants_small() && !next.sound && tightest <= 1;
  return memory_decides ? std::nullopt : binding;
}

// Drops limits, and finds how little of the first of them will do.
void try_relaxing(Planner& planner, const std::vector<Metric>& limits, Plan& result) {
  Goal relaxed{limits.front(), result.goal.most};
  for (const Metric limit : limits) relaxed.most[limit] = Metrics()[limit];
  relaxed.minds_cost = relaxed.wants_small() || relaxed.most.has(Metric::capex) || relaxed.most.has(Metric::power);
  planner.search(relaxed, false);
  const auto found = planner.best(relaxed, Evidence::full);
  if (!found) return;
  Relaxation& relaxation = result.relaxations.emplace_back(Relaxation{{}, *found->candidate});
  std::ranges::copy_if(limits, std::back_inserter(relaxation.limits),
                       [&](Metric limit) { return found->candidate->metrics[limit] > result.goal.most[limit]; });
}

// Each limit alone; failing that the budget and the power together, and then all.
void find_relaxations(Planner& planner, Plan& result) {
  std::vector<Metric> limits;
  std::ranges::copy_if(limited_metrics, std::back_inserter(limits),
                       [&](Metric each) { return result.goal.most.has(each); });
  for (const Metric limit : limits) try_relaxing(planner, {limit}, result);
  if (result.relaxations.empty() && limits.size() > 2) try_relaxing(planner, {Metric::capex, Metric::power}, result);
  if (result.relaxations.empty() && limits.size() > 1) try_relaxing(planner, limits, result);
}

void explore(Planner& planner, Plan& result) {
  const Goal& goal = result.goal;
  planner.report_trials(goal);
  planner.search(goal, true);
  if (!planner.best(goal, Evidence::full)) find_relaxations(planner, result);
  if (!planner.best(goal, Evidence::full)) return;
  result.relaxations.clear();
  // Should a neighbour turn out better, it is the winner, and has neighbours of its own.
  for (const Candidate* winner = nullptr; winner != planner.best(goal, Evidence::full)->candidate;) {
    const Planner::Entry entry = *planner.best(goal, Evidence::full);
    winner = entry.candidate;
    result.near_misses = planner.neighbours(entry, goal);
  }
  planner.spend(goal, front_budgets(goal, *planner.best(goal, Evidence::full)->candidate));
}

void note_losers(const Planner& planner, Plan& result) {
  for (int type = 0; type < count_of(planner.spaces()); ++type) {
    const std::string &name = planner.spaces()[type].gpu_name, obstacle = planner.obstacle(type);
    if (!obstacle.empty()) {
      result.findings.push_back(
          {Severity::note, "gpu_cannot_work", fmt::format("No {} design that was tried can work. {}", name, obstacle)});
    } else if (!result.designs.empty() && !planner.best(result.goal, Evidence::full, type)) {
      result.findings.push_back(
          {Severity::note, "gpu_misses_limits", fmt::format("No {} design meets the limits.", name)});
    }
  }
}

}  // namespace

Plan plan(const Resolved& resolved, Context& context) {
  Plan result;
  try {
    result.goal = goal_of(resolved.scenario);
  } catch (const InputError& error) {
    throw resolved.document.located(error);
  }
  std::optional<Planner> planner;
  try {
    explore(planner.emplace(plan_spaces(resolved, context), *resolved.library, context), result);
  } catch (const Cancelled&) {
    result.interrupted = true;
    result.near_misses.clear();
    result.findings.push_back(
        {Severity::warning, "interrupted", "The search was interrupted, so a better design may exist."});
  }
  if (!planner) return result;

  result.simulated = count_of(planner->entries());
  const auto winner = planner->best(result.goal, Evidence::full);
  if (winner) list_designs(*planner, result);
  if (const auto screened = planner->best(result.goal, Evidence::screened); result.interrupted && !winner && screened) {
    result.designs = {*screened->candidate};
    result.chances_best = {1};
    result.findings.push_back({Severity::warning, "screened_only",
                               "This design has only been screened, so its step may be longer than is shown."});
  }
  if (result.interrupted) return result;
  if (winner) result.binding = binding_limit(result, planner->spaces()[winner->type]);
  note_losers(*planner, result);
  return result;
}

}  // namespace flopcast::core
