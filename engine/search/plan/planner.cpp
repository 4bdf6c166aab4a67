#include "engine/search/plan/planner.hpp"

#include <algorithm>
#include <atomic>

#include "engine/study/parallel.hpp"

namespace flopcast::core {

Planner::Planner(std::vector<PlanSpace> spaces, const Library& library, Context& context)
    : spaces_(std::move(spaces)), context_(context) {
  for (const PlanSpace& space : spaces_) {
    std::vector<Trials>& fabrics = trials_.emplace_back();
    for (int fabric = 0; fabric < count_of(space.fabrics); ++fabric)
      fabrics.emplace_back(space, fabric, library, context);
  }
}

// Each type's first fabric sets a lead, from which the others then start apart. No search sees how far another has
// come, so the same designs are tried at any thread count.
void Planner::search(const Goal& goal) {
  double all = 0;
  for (const auto& fabrics : trials_) all += count_of(fabrics);
  std::atomic<int> done = 0;
  const auto search_fabric = [&](Trials& trials, Lead lead) {
    search_sizes(trials, goal, lead);
    context_.progress("Planning", ++done / all);
    return lead;
  };
  for_each_index(count_of(trials_), [&](int type) {
    std::vector<Trials>& fabrics = trials_[type];
    if (fabrics.empty()) return;
    const Lead lead = search_fabric(fabrics.front(), {});
    for_each_index(count_of(fabrics) - 1, [&](int other) { search_fabric(fabrics[other + 1], lead); });
  });
}

void Planner::spend(const Goal& goal, const std::vector<Goal>& budgets) {
  std::vector<Entry> leaders;
  for (int type = 0; type < count_of(spaces_); ++type) {
    if (const auto leader = best(goal, type)) leaders.push_back(*leader);
  }
  for_each_index(count_of(leaders), [&](int i) {
    const auto [type, fabric, site, leader] = leaders[i];
    Trials& trials = trials_[type][fabric];
    const PlanSpace& space = spaces_[type];
    for (const Goal& budget : budgets) {
      const int most = affordable_nodes(trials, site, budget, space.fewest_nodes, space.most_nodes);
      const int fewest = goal.wants_small() ? leader->nodes + 1 : space.fewest_nodes;
      const Candidate* found = nullptr;
      for (int nodes = round_size(most, 4); found == nullptr && nodes >= std::max(fewest, most / 2); --nodes) {
        found = trials.simulate(site, nodes);
      }
      if (found != nullptr && found->nodes_used >= fewest) trials.simulate(site, found->nodes_used);
    }
  });
}

std::vector<Candidate> Planner::neighbours(const Entry& entry, const Goal& goal) {
  const PlanSpace& space = spaces_[entry.type];
  std::vector<Trials>& fabrics = trials_[entry.type];
  const int nodes = entry.candidate->nodes, resized = nodes + (goal.wants_small() ? -1 : 1);
  std::vector<const Candidate*> found(fabrics.size());
  for_each_index(count_of(fabrics), [&](int fabric) { found[fabric] = fabrics[fabric].simulate(entry.site, nodes); });
  Trials& own = fabrics[entry.fabric];
  if (resized >= space.fewest_nodes && resized <= space.most_nodes)
    found.insert(found.begin(), own.simulate(entry.site, resized));
  for (int site = 0; site < count_of(space.sites); ++site) found.push_back(own.simulate(site, nodes));

  std::vector<Candidate> others;
  for (const Candidate* other : found) {
    if (other != nullptr && other != entry.candidate) others.push_back(*other);
  }
  return others;
}

std::vector<Planner::Entry> Planner::entries() const {
  std::vector<Entry> all;
  for (int type = 0; type < count_of(trials_); ++type) {
    for (int fabric = 0; fabric < count_of(trials_[type]); ++fabric) {
      for (const auto& [key, candidate] : trials_[type][fabric].candidates())
        all.push_back({type, fabric, key.first, candidate});
    }
  }
  return all;
}

std::optional<Planner::Entry> Planner::best(const Goal& goal, std::optional<int> type) const {
  std::vector<Entry> met = entries();
  std::erase_if(
      met, [&](const Entry& each) { return each.type != type.value_or(each.type) || !goal.met_by(*each.candidate); });
  if (met.empty()) return std::nullopt;
  const auto best_for = [&met](const Goal& aim) {
    return *std::ranges::min_element(
        met, [&](const Entry& a, const Entry& b) { return aim.prefers(*a.candidate, *b.candidate); });
  };
  const Entry first = best_for(goal);
  if (goal.wants_small()) return first;
  // Nobody wants to buy idle nodes or a dearer fabric for a gain that is lost in the noise.
  std::erase_if(met, [&](const Entry& each) {
    return each.candidate->metrics[goal.least] > (1 + as_quick) * first.candidate->metrics[goal.least] ||
           each.type != first.type || each.candidate->nodes_used < first.candidate->nodes_used;
  });
  return best_for(Goal{Metric::cost});
}

std::string Planner::obstacle(int type) const {
  if (trials_[type].empty()) return spaces_[type].refusal;
  const Candidate* largest = nullptr;
  for (const Entry& entry : entries()) {
    if (entry.type != type) continue;
    if (entry.candidate->sound) return "";
    if (largest == nullptr || entry.candidate->nodes > largest->nodes) largest = entry.candidate;
  }
  return largest != nullptr ? largest->design->problem() : trials_[type].front().last_refusal();
}

}  // namespace flopcast::core
