#pragma once
#include <mutex>

#include "engine/search/plan/plan_search.hpp"

namespace flopcast::core {

// Every design tried for one scenario, over all of its GPU types. A second search reuses the first one's work.
class Planner {
 public:
  // Where a candidate lies in the spaces.
  struct Entry {
    int type = 0, fabric = 0, site = 0;
    const Candidate* candidate = nullptr;
  };

  Planner(std::vector<PlanSpace> spaces, const Library& library, Context& context);
  Planner(const Planner&) = delete;
  Planner& operator=(const Planner&) = delete;

  // From now on the context hears of each design that is tried, and whether it meets this goal.
  void report_trials(const Goal& goal);

  // These throw Cancelled, and keep what they have tried.

  // Screens every space, and simulates the leaders in full until each type's best, or only the best of all, holds.
  void search(const Goal& goal, bool each_type);
  // Resizes each type's best design for `goal` to what each budget affords, and simulates the quickest for each.
  void spend(const Goal& goal, const std::vector<Goal>& budgets);
  // One size down or up, and with each other choice changed alone.
  std::vector<Candidate> neighbours(const Entry& entry, const Goal& goal);

  const std::vector<PlanSpace>& spaces() const { return spaces_; }
  std::vector<Entry> entries(std::optional<int> type = {}) const;
  // Of one type, or of all. Of times within `tie`, the cheapest.
  std::optional<Entry> best(const Goal& goal, Evidence least, std::optional<int> type = {},
                            double tie = as_quick) const;
  // Why no design of this type can work, limits aside; empty if one can, or if none was tried.
  std::string obstacle(int type) const;

 private:
  void screen(const Goal& goal, int type, bool first);
  void settle(const Goal& goal, std::optional<int> type);
  void refine(const Entry& entry, Evidence evidence, const Goal& goal);
  void announce(const Goal& goal, const Candidate& candidate);

  std::vector<PlanSpace> spaces_;
  std::vector<std::vector<Trials>> trials_;  // by type and fabric
  Context& context_;
  std::mutex mutex_;
  std::optional<Candidate> announced_;
  std::atomic<int> steps_done_ = 0;
};

}  // namespace flopcast::core
