#pragma once
#include "engine/search/plan/plan_trials.hpp"

namespace flopcast::core {

// What earlier searches on the same GPU type have found, with which later ones prune.
struct Lead {
  const Candidate* best = nullptr;
  Metrics price;       // of the best, as `Trials::price` gives it
  int least_size = 1;  // below which a faster fabric has been too slow
};

// Finds the best size for each of the trials' sites, where that could beat the lead, and updates the lead.
void search_sizes(Trials& trials, const Goal& goal, Lead& lead);

// The largest size, up to `most`, that can be built within the goal's limits on capex, power and cost; below `fewest`
// if there are none.
int affordable_size(Trials& trials, int site, const Goal& goal, int fewest, int most);

// `size` with all but its leading `bits` binary digits cleared. Such sizes divide well, and searches share them.
int round_size(int size, int bits);

}  // namespace flopcast::core
