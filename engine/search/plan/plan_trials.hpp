#pragma once
#include <map>
#include <set>

#include "engine/search/plan/plan_space.hpp"

namespace flopcast::core {

// The designs tried on one GPU type and one fabric, by their index in `PlanSpace::sites` and their nodes. Each size's
// layout is searched for once. Not for use by two threads at a time.
class Trials {
 public:
  using Key = std::pair<int, int>;

  Trials(const PlanSpace& space, int fabric, const Library& library, Context& context);

  const PlanSpace& space() const { return *space_; }
  // Null where the design is refused, such as a leaf-spine fabric that is too large.
  const Metrics* price(int site, int nodes);
  // Null too where no layout divides the job.
  const Candidate* simulate(int site, int nodes);

  // The sizes that cost little to simulate again, ascending.
  std::vector<int> sizes_searched() const { return {searched_.begin(), searched_.end()}; }
  std::vector<std::pair<Key, const Candidate*>> candidates() const;
  const std::string& last_refusal() const { return last_refusal_; }

 private:
  Resolved scenario_of(int site, int nodes) const;
  SharedDesign design_of(Resolved resolved);

  const PlanSpace* space_;
  Document document_;
  const Library* library_;
  Context* context_;
  std::map<Key, std::optional<Metrics>> prices_;
  std::map<Key, std::optional<Candidate>> candidates_;
  std::set<int> searched_;     // sizes with a step that storage does not hold back
  std::set<int> indivisible_;  // sizes that no layout divides
  std::string last_refusal_;
};

}  // namespace flopcast::core
