#pragma once
#include <functional>
#include <map>
#include <set>

#include "engine/search/plan/plan_space.hpp"

namespace flopcast::core {

// The designs tried on one GPU type and one fabric, by their index in `PlanSpace::sites` and their size. Each size's
// layout is searched for once. Not for use by two threads at a time.
class Trials {
 public:
  using Key = std::pair<int, int>;

  Trials(const PlanSpace& space, int fabric, const Library& library, Context& context);

  // Called, if set, with each design that is screened or refined.
  std::function<void(const Candidate& candidate, Key key)> on_tried;

  const PlanSpace& space() const { return *space_; }
  // Null where the design is refused, such as a leaf-spine fabric that is too large.
  const Metrics* price(int site, int size);
  // The design as well as it is known, which for a new one is from its screening. Null too where no layout divides the
  // job.
  const Candidate* screen(int site, int size);
  // Learns more of one that has been screened, in place. What the screening missed is added to that of the others.
  void refine(int site, int size, Evidence evidence, const Goal& goal);

  // The sizes that cost little to screen again, ascending.
  std::vector<int> sizes_searched() const { return {searched_.begin(), searched_.end()}; }
  std::vector<std::pair<Key, const Candidate*>> candidates() const;
  const std::string& last_refusal() const { return last_refusal_; }

 private:
  Resolved scenario_of(int site, int size) const;
  Resolved within_its_racks(Resolved resolved, const Options& options) const;
  Candidate screened(int site, int size);
  Candidate simulated(Resolved resolved, const Options& options) const;
  void correct_screening(double shortfall);

  const PlanSpace* space_;
  Document document_;
  const Library* library_;
  Context* context_;
  std::map<Key, std::optional<Metrics>> prices_;
  std::map<Key, std::optional<Candidate>> candidates_;
  std::set<int> searched_;     // sizes with a step that storage does not hold back
  std::set<int> indivisible_;  // sizes that no layout divides
  double correction_ = 1;      // of screened times
  std::string last_refusal_;
};

}  // namespace flopcast::core
