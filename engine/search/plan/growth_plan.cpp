#include "engine/search/plan/growth_plan.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include "engine/study/fleet/fleet_detail.hpp"

namespace flopcast::core {
namespace {

// Sizes move by this share at first, and then by half as much each time, down to the last. The cost is flat near its
// least, so finer steps would only follow the simulation's noise.
constexpr double widest_step = 0.5, finest_step = 1.0 / 16;
// Of each round's moves, the most promising are simulated: as many as make this many jobs, or at least two.
constexpr int jobs_a_round = 100'000, fewest_moves = 2;

// Polishing seldom gains more.
bool is_close(const GrowthTrial& rival, const GrowthTrial& best) {
  return !best.meets_limits() || (rival.meets_limits() && rival.cost() < 1.01 * best.cost());
}

int count_purchases(const Growth& growth) {
  return static_cast<int>(std::ranges::count_if(growth.additions, [](const Addition& each) { return !each.replaces; }));
}

// Purchases are added one at a time, and after each a pattern search moves all their sizes, months and GPUs. It runs
// on estimates first, and then on simulations of the most promising moves.
class GrowthSearch {
 public:
  GrowthSearch(const GrowthSpace& space, GrowthTrials& trials, Context& context)
      : space_(space), trials_(trials), context_(context) {}

  void run() {
    const Scenario& scenario = space_.base.scenario;
    const Pools pools = scenario.pools();
    const double stages = scenario.plan.max_purchases + count_of(pools);
    const GrowthTrial* best = &trials_.best_of({Growth{}});
    for (int round = 0; round < scenario.plan.max_purchases; ++round) {
      context_.progress("Planning", round / stages);
      const GrowthTrial& more = with_a_purchase(*best);
      if (!more.beats(*best)) break;
      best = &more;
    }
    for (int pool = 0; pool < count_of(pools); ++pool) {
      context_.progress("Planning", (scenario.plan.max_purchases + pool) / stages);
      if (!pools[pool]->owned()) continue;
      const GrowthTrial& replaced = with_a_sale(*best, pool);
      if (replaced.beats(*best)) best = &replaced;
    }
    if (trials_.best_of({Growth{}}).meets_limits()) try_plain_plans();
  }

 private:
  // What a buyer would otherwise do, to set beside the winner: one purchase now, or one of another GPU.
  void try_plain_plans() {
    const GrowthTrial& renting = trials_.best_of({Growth{}});
    Estimates estimates{FluidDemand(renting.design)};
    for (int type = 0; type < count_of(space_.types); ++type) {
      const int month = space_.months.front();

      std::vector<Growth> sizes;
      for (const double share : {0.25, 0.35, 0.5, 0.7, 1.0, 1.4})
        sizes.push_back(with({}, {month, type, units_for(share * unmet_from(renting, month), type)}));
      std::erase(sizes, Growth{});
      if (!sizes.empty()) trials_.best_of({trials_.ranked(sizes, estimates).front()});
    }
  }

  int units_for(double work, int type) const {
    return std::max(1, static_cast<int>(std::lround(work / space_.types[type].unit_work())));
  }

  // In the first pool's GPUs: the mean of what is rented or left undone from that month on.
  static double unmet_from(const GrowthTrial& trial, int month) {
    if (!trial.design) return 0;
    const FleetDetail& fleet = *trial.design->report.fleet.detail;
    const std::vector<double>& cloud = fleet.history.cloud;
    const int first =
        std::min(count_of(cloud) - 1, static_cast<int>(month * units::month / fleet.span * count_of(cloud)));
    return std::accumulate(cloud.begin() + first, cloud.end(), 0.0) / (count_of(cloud) - first) +
           (fleet.asked_by_too_large + fleet.asked_by_waiting + fleet.unserved) / fleet.span;
  }

  Growth with(Growth growth, const Addition& addition) const {
    growth.additions.push_back(addition);
    const std::size_t last = growth.additions.size() - 1;
    return trials_.within_limits(std::move(growth), last);
  }

  const GrowthTrial& with_a_purchase(const GrowthTrial& from) {
    std::vector<Growth> starts;
    for (const int month : space_.months) {
      for (int type = 0; type < count_of(space_.types); ++type) {
        // Switches come whole, so the cost has more than one dip.
        for (const double share : {0.25, 0.5, 1.0})
          starts.push_back(with(from.growth, {month, type, units_for(share * unmet_from(from, month), type)}));
        // Or a third of an earlier purchase, put off until then.
        for (std::size_t i = 0; i < from.growth.additions.size(); ++i) {
          Growth split = from.growth;
          Addition& earlier = split.additions[i];
          const int put_off = earlier.units / 3;
          if (earlier.month >= month || earlier.type != type || put_off == 0) continue;
          earlier.units -= put_off;
          starts.push_back(with(split, {month, type, put_off + units_for(unmet_from(from, month), type)}));
        }
      }
    }
    std::erase_if(starts, [&](const Growth& start) { return count_purchases(start) == count_purchases(from.growth); });
    return starts.empty() ? from : polished(best_near(starts, from));
  }

  const GrowthTrial& with_a_sale(const GrowthTrial& from, int pool) {
    const Scenario& scenario = space_.base.scenario;
    const Pool& old = *scenario.pools()[pool];
    double work = old.gpus;
    if (from.design) work *= from.design->report.fleet.pools[pool].speed;
    const GrowthTrial* best = nullptr;
    for (const int listed : space_.months) {
      const int month = std::max(1, listed);
      if (month >= std::min(old.end_month.value_or(scenario.finance.months()), scenario.finance.months())) continue;
      Growth sold = from.growth;
      sold.sales[pool] = month;
      std::vector<Growth> starts = {sold};
      for (int type = 0; type < count_of(space_.types); ++type) {
        for (const int bought : {listed, month})
          starts.push_back(with(sold, {bought, type, units_for(work, type), pool}));
      }
      const GrowthTrial& then = best_near(starts, from);
      if (best == nullptr || then.beats(*best)) best = &then;
    }
    return best == nullptr || !is_close(*best, from) ? from : polished(*best);
  }

  void add_resized(const Growth& from, std::size_t i, int change, std::vector<Growth>& moves) const {
    Growth& moved = moves.emplace_back(from);
    Addition& addition = moved.additions[i];
    addition.units += change;
    if (addition.units < space_.types[addition.type].fewest_units) {
      moved.additions.erase(moved.additions.begin() + static_cast<std::ptrdiff_t>(i));
    }
  }

  void add_other_choices(const Growth& from, std::size_t i, std::vector<Growth>& moves) const {
    const Addition& addition = from.additions[i];
    const auto at = std::ranges::find(space_.months, addition.month);
    const auto add = [&](int month, int type) {
      Growth moved = from;
      moved.additions[i] = {month, type, units_for(addition.units * space_.types[addition.type].unit_work(), type),
                            addition.replaces};
      moves.push_back(moved);
    };
    if (!addition.replaces && at != space_.months.begin()) add(*std::prev(at), addition.type);
    if (!addition.replaces && std::next(at) != space_.months.end()) add(*std::next(at), addition.type);
    for (int type = 0; type < count_of(space_.types); ++type) add(addition.month, type);
  }

  // The same capacity in the end, with more of it in purchase `to`.
  void add_transfer(const Growth& from, std::size_t i, std::size_t to, int units, std::vector<Growth>& moves) const {
    Growth moved = from;
    const GpuOnOffer& type = space_.types[from.additions[i].type];
    moved.additions[i].units -= units;
    if (moved.additions[i].units < type.fewest_units) return;
    moved.additions[to].units += units_for(units * type.unit_work(), from.additions[to].type);
    moves.push_back(moved);
  }

  std::vector<Growth> moves_from(const Growth& from, double step) const {
    std::vector<Growth> moves = {from};
    for (std::size_t i = 0; i < from.additions.size(); ++i) {
      const int units = std::max(1, static_cast<int>(step * from.additions[i].units));
      add_resized(from, i, -units, moves);
      add_resized(from, i, units, moves);
      if (step == finest_step && units > 1) add_resized(from, i, 1, moves);  // up to a limit

      add_other_choices(from, i, moves);
      for (std::size_t to = 0; to < from.additions.size(); ++to) {
        if (to != i) add_transfer(from, i, to, units, moves);
      }
    }
    return moves;
  }

  // An estimate knows only cost, so it is no guide from a plan that leaves work undone. None then.
  static std::optional<Estimates> estimates_from(const GrowthTrial& trial) {
    return trial.meets_limits() ? std::optional(Estimates{FluidDemand(trial.design)}) : std::nullopt;
  }

  // Simulates the most promising start, and where estimates lead from it.
  const GrowthTrial& best_near(const std::vector<Growth>& starts, const GrowthTrial& known) {
    std::optional<Estimates> estimates = estimates_from(known);
    const std::vector<Growth> ranked = estimates ? trials_.ranked(starts, *estimates) : std::vector<Growth>();
    if (ranked.empty()) return trials_.best_of(starts);
    Growth best = ranked.front();
    for (double step = widest_step; step >= finest_step;) {
      Growth next = trials_.ranked(moves_from(best, step), *estimates).front();
      if (next == best) step /= 2;
      best = std::move(next);
    }
    return trials_.best_of({best, ranked.front()});
  }

  const GrowthTrial& polished(const GrowthTrial& start) {
    const GrowthTrial* best = &start;
    for (double step = widest_step; step >= finest_step;) {
      std::vector<Growth> moves = moves_from(best->growth, step);
      if (std::optional<Estimates> estimates = estimates_from(*best)) {
        moves = trials_.ranked(moves, *estimates);
        std::erase(moves, best->growth);
        const int affordable = jobs_a_round / (1 + best->design->report.fleet.detail->jobs.submitted);
        moves.resize(std::min(count_of(moves), std::max(fewest_moves, affordable)));
        moves.insert(moves.begin(), best->growth);
      }
      const GrowthTrial* next = &trials_.best_of(moves);
      if (next == best) step /= 2;
      best = next;
    }
    return *best;
  }

  const GrowthSpace& space_;
  GrowthTrials& trials_;
  Context& context_;
};

std::vector<GrowthOption> options_of(const GrowthSpace& space, const GrowthTrials& trials) {
  std::vector<GrowthOption> options;
  const auto add = [&](std::string role, const std::function<bool(const Growth&)>& test) {
    const GrowthTrial* best = trials.best_where(test);
    const auto same = [&](const GrowthOption& option) { return option.trial.growth == best->growth; };
    if (best != nullptr && std::ranges::none_of(options, same)) options.push_back({std::move(role), *best});
  };
  const auto buys_only = [](const Growth& growth, auto test) {
    return !growth.additions.empty() && std::ranges::all_of(growth.additions, test);
  };
  add("the cheapest", [](const Growth&) { return true; });
  add("rents the growth", [](const Growth& growth) { return growth == Growth{}; });
  add("sells nothing early", [](const Growth& growth) { return growth.sales.empty(); });
  add("buys once", [](const Growth& growth) { return growth.additions.size() == 1; });
  add("buys only at the start",
      [&](const Growth& growth) { return buys_only(growth, [](const Addition& each) { return each.month == 0; }); });
  for (int type = 0; type < count_of(space.types); ++type) {
    add("buys only the " + space.types[type].gpu.name, [&](const Growth& growth) {
      return buys_only(growth, [type](const Addition& each) { return each.type == type; });
    });
  }
  std::ranges::stable_sort(options, {}, [](const GrowthOption& option) { return option.trial.cost(); });
  return options;
}

Replacement replacement_of(int pool, const GrowthSpace& space, const GrowthTrials& trials) {
  Replacement replacement{pool};
  if (const GrowthTrial* kept =
          trials.best_where([pool](const Growth& growth) { return !growth.sales.contains(pool); }))
    replacement.kept = *kept;
  for (int month = 1; month < space.base.scenario.finance.months(); ++month) {
    const GrowthTrial* sold = trials.best_where(
        [&](const Growth& growth) { return growth.sales.contains(pool) && growth.sales.at(pool) == month; });
    if (sold != nullptr) replacement.sold.push_back(*sold);
  }
  return replacement;
}

}  // namespace

GrowthPlan plan_growth(const Resolved& resolved, Context& context) {
  GrowthPlan plan;
  GrowthTrials trials(plan.space, context);
  try {
    plan.space = growth_space(resolved, context);
    // Bad input is refused here, and not taken for a design that cannot work.
    simulate_design(plan.space.base, {Depth::figures}, context);
    plan.renting = trials.best_of({Growth{}});
    GrowthSearch(plan.space, trials, context).run();
  } catch (const Cancelled&) {
    plan.interrupted = true;
  }
  plan.simulated = trials.count();
  plan.options = options_of(plan.space, trials);
  const Pools pools = plan.space.base.scenario.pools();
  for (int pool = 0; pool < count_of(pools); ++pool) {
    if (pools[pool]->owned()) plan.replacements.push_back(replacement_of(pool, plan.space, trials));
  }
  return plan;
}

}  // namespace flopcast::core
