#pragma once
#include "engine/search/grid.hpp"

namespace flopcast::core {

inline constexpr int most_compared = 32;

struct NamedDesign {
  Document document;
  std::string label;  // empty: it is named by what sets it apart
};

// The work whose cost ranks the designs: the best measure that all of them have.
enum class CostMetric { token, jobs, peak_flop };
constexpr auto names_of(CostMetric) { return names("trained_token", "same_jobs", "peak_flop"); }

struct Compared {
  std::string label;
  SharedDesign design;
  std::optional<Usd> unit_cost;  // for one unit of the metric; none for a design that cannot work
};

// A key on which the documents differ, with a value for each design; null where it is left to the default.
using Difference = Variation;

// One design against another. Shares are of the baseline's unit cost.
struct Verdict {
  Compared baseline, rival;
  double gap = 0;  // positive when the rival costs more
  double time_margin = 0, price_margin = 0;

  double margin() const;
  bool too_close() const;
};

// Two designs that differ only in their fabric, with InfiniBand as the baseline.
struct FabricComparison {
  Verdict as_given;
  std::optional<Verdict> tuned, untuned;   // RoCE with adaptive routing; with ECMP over one queue pair
  double slowdown = 0, flip_slowdown = 0;  // RoCE's run over InfiniBand's, less 1: as it is, and for equal cost
  std::optional<Usd> flip_infiniband_price, flip_roce_price;  // of either fabric, for equal cost; none if no price does
};

struct Comparison {
  CostMetric metric = CostMetric::token;
  std::vector<Compared> designs;
  std::vector<Difference> differences;
  std::optional<int> cheapest;
  std::optional<Verdict> verdict;  // between the two cheapest, with the one given first as the baseline
  std::vector<FabricComparison> fabric_comparisons;
  Findings findings;
};

// Each document at each point of the grid.
std::vector<NamedDesign> named_designs(const std::vector<Document>& documents, const Grid& grid);

// Each design gets its own best layout unless its document fixes one. Throws InputError and Cancelled.
Comparison compare(const std::vector<NamedDesign>& inputs, const Library& library, const Options& options,
                   Context& context);

}  // namespace flopcast::core
