#pragma once
#include <functional>
#include "engine/search/plan/fluid_demand.hpp"
#include "engine/search/plan/growth_space.hpp"

namespace flopcast::core {

struct GrowthTrial {
  Growth growth;
  SharedDesign design;   // null if it is refused, or breaks a limit on the site or the budget
  std::string obstacle;  // why it will not do; empty if it will

  bool meets_limits() const { return obstacle.empty(); }
  Usd cost() const { return design->report.cost.present_cost_of_owning; }
  // Of those that fall short, the one that does more of the work is the better.
  bool beats(const GrowthTrial& other) const;
};

// From one simulated design.
struct Estimates {
  FluidDemand demand;
  std::map<Growth, std::optional<Usd>> costs;  // so far; none for what is not allowed
};

// Every growth that has been simulated. These throw Cancelled.
class GrowthTrials {
 public:
  GrowthTrials(const GrowthSpace& space, Context& context) : space_(space), context_(context) {}

  // The best of them, and the first among equals. There must be one.
  const GrowthTrial& best_of(std::vector<Growth> growths);
  // The same, least estimated cost first, without those that the site or the budget does not allow.
  std::vector<Growth> ranked(std::vector<Growth> growths, Estimates& estimates) const;
  // With that addition cut down to what the site and the budget allow, or left out. No job is simulated.
  Growth within_limits(Growth growth, std::size_t addition) const;
  // Of those tried that meet the limits and pass the test; null if none does.
  const GrowthTrial* best_where(const std::function<bool(const Growth&)>& test) const;
  int count() const { return count_of(trials_); }

 private:
  // With no job simulated. Null, and why, if the site or the budget does not allow it.
  GrowthTrial only_priced(const Growth& growth) const;
  GrowthTrial tried(const Growth& growth) const;

  const GrowthSpace& space_;
  Context& context_;
  std::map<Growth, GrowthTrial> trials_;
};

}  // namespace flopcast::core
