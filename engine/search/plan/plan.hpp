#pragma once
#include "engine/search/plan/plan_goal.hpp"

namespace flopcast::core {

// A change to the limits after which a design would meet them.
struct Relaxation {
  std::vector<Metric> limits;  // each raised to the candidate's own figure
  Candidate candidate;
};

struct Plan {
  Goal goal;
  // All meet the limits, and the best comes first: the best of each GPU type, and the front. Each one's
  // `design->document` stands alone, and simulates to the same figures.
  std::vector<Candidate> designs;
  std::vector<int> front;               // of `designs`: those that no other beats on both cost and time, cheapest first
  std::vector<int> best_of_type;        // of `designs`
  std::vector<double> chances_best;     // of `designs`
  std::vector<Candidate> near_misses;   // the winner with one choice changed
  std::optional<Metric> binding;        // none where memory or the range of sizes decides
  std::vector<Relaxation> relaxations;  // when there is no design
  int simulated = 0;
  bool interrupted = false;
  Findings findings;
};

// Searches GPU type, count, transport, oversubscription, rails, precision, storage and cooling for the scenario's
// `plan`. If cancelled, it returns the best so far. Throws InputError.
Plan plan(const Resolved& resolved, Context& context);

}  // namespace flopcast::core
