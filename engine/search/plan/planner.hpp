#pragma once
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

  // These throw Cancelled, and keep what they have tried.
  void search(const Goal& goal);
  // Resizes each type's best design for `goal` to what each budget affords.
  void spend(const Goal& goal, const std::vector<Goal>& budgets);
  // With a node fewer or more, each other fabric, and each other site.
  std::vector<Candidate> neighbours(const Entry& entry, const Goal& goal);

  const std::vector<PlanSpace>& spaces() const { return spaces_; }
  std::vector<Entry> entries() const;
  // Of one type, or of all.
  std::optional<Entry> best(const Goal& goal, std::optional<int> type = {}) const;
  // Why no design of this type can work, limits aside; empty if one can, or if none was tried.
  std::string obstacle(int type) const;

 private:
  std::vector<PlanSpace> spaces_;
  std::vector<std::vector<Trials>> trials_;  // by type and fabric
  Context& context_;
};

}  // namespace flopcast::core
