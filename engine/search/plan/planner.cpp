#include "engine/search/plan/planner.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "engine/sim/core/parallel.hpp"
#include "engine/sim/core/tried_design.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

// Leaders are simulated in full until one holds. After so many, or so many GPUs in all, the best that has met the
// limits stands.
constexpr int leaders_worth_simulating = 8, gpus_worth_simulating = 32'768, most_leaders_simulated = 24;

int differences(const Settings& one, const Settings& other) {
  return static_cast<int>(
      std::ranges::count_if(one, [&](const Member& each) { return std::ranges::count(other, each) == 0; }));
}

// Below this size, the fabric has been too slow.
int least_in_time(const Trials& trials, const Goal& goal, const Lead& lead) {
  int least = most_gpus, most_late = 0;
  for (const auto& [key, candidate] : trials.candidates()) {
    if (!candidate->sound) continue;
    if (goal.constraint_ratio(candidate->metrics, falling_metrics) <= 1) {
      least = std::min(least, candidate->size);
    } else {
      most_late = std::max(most_late, candidate->size);
    }
  }
  // A cheaper fabric may afford more than this one did.
  const bool held_back = lead.best != nullptr || goal.most.has(Metric::capex) || goal.most.has(Metric::power);
  return least == most_gpus && held_back ? most_late + 1 : least;
}

TriedDesign as_tried(std::string key, const Candidate& candidate, const Goal& goal) {
  const Scenario& scenario = candidate.design->scenario;
  const Cluster& cluster = scenario.cluster;
  const Metrics& metrics = candidate.metrics;
  TriedDesign tried{
      .key = std::move(key),
      .name = fmt::format("{} {} on {}", with_commas(cluster.gpus), cluster.gpu.name, cluster.fabric.transport.name),
      .meets_limits = goal.met_by(candidate),
      .present_cost = Usd(metrics[Metric::cost]),
      .capex = Usd(metrics[Metric::capex]),
      .currency = scenario.finance.currency};
  if (metrics.has(Metric::time)) {
    tried.time_to_train = Seconds(metrics[Metric::time]);
  } else {
    tried.token_rate = 1 / Seconds(metrics[Metric::pace]);
  }
  return tried;
}

}  // namespace

Planner::Planner(std::vector<PlanSpace> spaces, const Library& library, Context& context)
    : spaces_(std::move(spaces)), context_(context) {
  for (const PlanSpace& space : spaces_) {
    std::vector<Trials>& fabrics = trials_.emplace_back();
    for (int fabric = 0; fabric < count_of(space.fabrics); ++fabric)
      fabrics.emplace_back(space, fabric, library, context);
  }
}

void Planner::report_trials(const Goal& goal) {
  if (!context_.on_design_tried) return;
  for (int type = 0; type < count_of(trials_); ++type) {
    for (int fabric = 0; fabric < count_of(trials_[type]); ++fabric) {
      trials_[type][fabric].on_tried = [this, goal, type, fabric](const Candidate& candidate, Trials::Key key) {
        if (!candidate.sound) return;
        context_.on_design_tried(
            as_tried(fmt::format("{} {} {} {}", type, fabric, key.first, key.second), candidate, goal));
      };
    }
  }
}

// A transport's fastest fabric shows how small its others can be. Those then go from the thinnest up, since one that
// does as well leaves nothing for the dearer ones to try. No search sees how far another has come, so the same designs
// are tried at any thread count.
void Planner::screen(const Goal& goal, int type, bool first) {
  const std::vector<FabricChoice>& choices = spaces_[type].fabrics;
  std::vector<Trials>& fabrics = trials_[type];
  std::vector<int> fastest;
  for (int fabric = 0; fabric < count_of(choices); ++fabric) {
    if (choices[fabric].fastest == fabric) fastest.push_back(fabric);
  }
  Lead start;
  if (const auto leader = first ? std::nullopt : best(goal, Evidence::screened, type))
    start = {leader->candidate, *fabrics[leader->fabric].price(leader->site, leader->candidate->size)};
  for_each_index(count_of(fastest), [&](int family) {
    Lead lead = start;
    search_sizes(fabrics[fastest[family]], goal, lead);
    if (goal.wants_small()) lead.least_size = least_in_time(fabrics[fastest[family]], goal, lead);
    if (!goal.minds_cost) return;
    for (int fabric = count_of(choices) - 1; fabric > fastest[family]; --fabric) {
      if (choices[fabric].fastest == fastest[family]) search_sizes(fabrics[fabric], goal, lead);
    }
  });
}

void Planner::refine(const Entry& entry, Evidence evidence, const Goal& goal) {
  trials_[entry.type][entry.fabric].refine(entry.site, entry.candidate->size, evidence, goal);
}

// Screening flatters a design, so a leader that still leads once simulated beats all the rest.
void Planner::settle(const Goal& goal, std::optional<int> type) {
  for (int round = 0, gpus = 0; round < most_leaders_simulated; ++round) {
    // The quickest of all goes first, so that there is one to fall back on before its cheaper ties are tried.
    const bool has_held = best(goal, Evidence::full, type).has_value();
    const std::optional<Entry> leader = best(goal, Evidence::screened, type, has_held ? as_quick : 0);
    if (!leader || leader->candidate->evidence == Evidence::full) return;
    if (has_held && (round >= leaders_worth_simulating || gpus > gpus_worth_simulating)) return;
    gpus += leader->candidate->design->scenario.cluster.gpus;
    refine(*leader, Evidence::full, goal);
    if (goal.met_by(*leader->candidate)) {
      announce(goal, *leader->candidate);
    } else {
      screen(goal, leader->type, false);
    }
  }
}

void Planner::announce(const Goal& goal, const Candidate& candidate) {
  const std::lock_guard lock(mutex_);
  if (!context_.on_best_so_far || (announced_ && !goal.prefers(candidate, *announced_))) return;
  announced_ = candidate;
  const Design& design = *candidate.design;
  const Cluster& cluster = design.scenario.cluster;
  const ShownCurrency shown(design.scenario.finance.currency);
  context_.on_best_so_far(fmt::format("{} {} on {}, {} to buy{}", with_commas(cluster.gpus), cluster.gpu.name,
                                      cluster.fabric.transport.name, readable(design.report.cost.capex),
                                      design.finishes() ? ", " + readable(design.report.run->planned) : ""));
}

void Planner::search(const Goal& goal, bool each_type) {
  steps_done_ = 0;
  const auto step = [this] { context_.progress("Planning", ++steps_done_ / (2.0 * count_of(trials_) + 1)); };
  for_each_index(count_of(trials_), [&](int type) {
    screen(goal, type, true);
    step();
    if (each_type) settle(goal, type);
    if (const auto leader = best(goal, Evidence::full, type); leader && each_type) announce(goal, *leader->candidate);
    step();
  });
  if (!each_type) settle(goal, {});
}

void Planner::spend(const Goal& goal, const std::vector<Goal>& budgets) {
  std::vector<Entry> leaders;
  for (int type = 0; type < count_of(spaces_); ++type) {
    if (const auto leader = best(goal, Evidence::full, type)) leaders.push_back(*leader);
  }
  for_each_index(count_of(leaders), [&](int i) {
    const auto [type, fabric, site, leader] = leaders[i];
    Trials& trials = trials_[type][fabric];
    const PlanSpace& space = spaces_[type];
    for (const Goal& budget : budgets) {
      const int most = affordable_size(trials, site, budget, space.least_size, space.most_size);
      const int least = goal.wants_small() ? leader->size + 1 : space.least_size;
      const Candidate* found = nullptr;
      for (int size = round_size(most, 4); found == nullptr && size >= std::max(least, most / 2); --size)
        found = trials.screen(site, size);
      if (found != nullptr && found->size_used >= least) trials.screen(site, found->size_used);
    }
  });
  std::vector<Entry> quickest;
  for (const Goal& budget : budgets) {
    const std::optional<Entry> found = best(budget, Evidence::screened);
    if (found && std::ranges::count(quickest, found->candidate, &Entry::candidate) == 0) quickest.push_back(*found);
  }
  // Each changes only its own candidate.
  for_each_index(count_of(quickest), [&](int i) { refine(quickest[i], Evidence::packed, goal); });
}

std::vector<Candidate> Planner::neighbours(const Entry& entry, const Goal& goal) {
  const PlanSpace& space = spaces_[entry.type];
  std::vector<Trials>& fabrics = trials_[entry.type];
  const int size = entry.candidate->size, resized = size + (goal.wants_small() ? -1 : 1);
  const bool resizes = resized >= space.least_size && resized <= space.most_size;
  std::vector<const Candidate*> found(1 + fabrics.size());
  for_each_index(count_of(fabrics), [&](int fabric) {
    if (fabric == entry.fabric && resizes) found.front() = fabrics[fabric].screen(entry.site, resized);
    if (differences(space.fabrics[fabric].settings, space.fabrics[entry.fabric].settings) == 1)
      found[1 + fabric] = fabrics[fabric].screen(entry.site, size);
  });
  for (int site = 0; site < count_of(space.sites); ++site) found.push_back(fabrics[entry.fabric].screen(site, size));
  settle(goal, entry.type);

  std::vector<Candidate> others;
  for (const Candidate* other : found) {
    if (other != nullptr && other != entry.candidate) others.push_back(*other);
  }
  return others;
}

std::vector<Planner::Entry> Planner::entries(std::optional<int> type) const {
  std::vector<Entry> all;
  for (int each = type.value_or(0); each <= type.value_or(count_of(trials_) - 1); ++each) {
    for (int fabric = 0; fabric < count_of(trials_[each]); ++fabric) {
      for (const auto& [key, candidate] : trials_[each][fabric].candidates())
        all.push_back({each, fabric, key.first, candidate});
    }
  }
  return all;
}

std::optional<Planner::Entry> Planner::best(const Goal& goal, Evidence least, std::optional<int> type,
                                            double tie) const {
  std::vector<Entry> met = entries(type);
  std::erase_if(met,
                [&](const Entry& each) { return each.candidate->evidence < least || !goal.met_by(*each.candidate); });
  if (met.empty()) return std::nullopt;
  const auto best_for = [&met](const Goal& aim) {
    return *std::ranges::min_element(
        met, [&](const Entry& a, const Entry& b) { return aim.prefers(*a.candidate, *b.candidate); });
  };
  const Entry first = best_for(goal);
  if (goal.wants_small()) return first;
  // Nobody wants to buy idle nodes or a dearer fabric for a gain that is lost in the noise.
  std::erase_if(met, [&](const Entry& each) {
    return each.candidate->metrics[goal.least] > (1 + tie) * first.candidate->metrics[goal.least] ||
           each.type != first.type || each.candidate->size_used < first.candidate->size_used;
  });
  return best_for(Goal{Metric::cost});
}

std::string Planner::obstacle(int type) const {
  if (trials_[type].empty()) return spaces_[type].refusal;
  const Candidate* largest = nullptr;
  for (const Entry& entry : entries(type)) {
    if (entry.candidate->sound) return "";
    if (largest == nullptr || entry.candidate->size > largest->size) largest = entry.candidate;
  }
  return largest != nullptr ? largest->design->problem() : trials_[type].front().last_refusal();
}

}  // namespace flopcast::core
