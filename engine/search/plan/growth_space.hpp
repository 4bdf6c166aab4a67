#pragma once
#include <map>
#include "engine/search/design.hpp"

namespace flopcast::core {

// A pool to buy.
struct Addition {
  int month = 0;
  int type = 0;
  int units = 0;                // of its type
  std::optional<int> replaces;  // a pool that is sold as it comes

  auto operator<=>(const Addition&) const = default;
};

// What is done to a scenario's pools. Whatever they then cannot do is rented.
struct Growth {
  std::vector<Addition> additions;
  std::map<int, int> sales;  // the month, by pool

  // Sorts the additions, and makes one pool of the same GPUs in the same month.
  void tidy();
  auto operator<=>(const Growth&) const = default;
};

struct GpuOnOffer {
  Value pool;  // as a scenario gives one, short of its size and its month
  Gpu gpu;
  int unit_gpus = 1;  // a node, or a rack that is one scale-up domain
  int fewest_units = 1, most_units = 1;
  double speed = 1;  // over the first pool's GPU

  double unit_work() const { return unit_gpus * speed; }
};

// What the planner may add to a site's pools, and when.
struct GrowthSpace {
  Resolved base;  // which rents what does not start in time
  std::vector<GpuOnOffer> types;
  std::vector<int> months;
  Findings findings;

  // It stands alone, with the added pools last.
  Document document_of(const Growth& growth) const;
};

// Whether `plan` is to add to the scenario's pools, rather than size its cluster.
bool plans_growth(const Scenario& scenario);

// Throws InputError and Cancelled.
GrowthSpace growth_space(const Resolved& resolved, Context& context);

// "Buy 256 B200 now, sell 'old' in month 18"
std::string growth_text(const GrowthSpace& space, const Growth& growth);

}  // namespace flopcast::core
