#pragma once
#include <array>
#include <optional>
#include <vector>

#include "models/finance/finance.hpp"
#include "models/ledger/ledger.hpp"
#include "models/finance/purchase.hpp"
#include "models/finance/year_of_demand.hpp"

namespace flopcast::core {

struct TrainingRun {
  int gpus = 0;
  Seconds time;
  double tokens = 0, mfu = 0, goodput = 0;
};

// What the design and the simulations hand to finance.
struct CostBasis {
  int gpus = 0;
  Purchase purchase;
  double utilization = 1, burst_share = 0, inference_share = 0;
  std::vector<double> demand_curve;  // GPUs in use, busiest first; empty for a plain utilization
  std::vector<YearOfDemand> years;   // empty for steady demand
  Provenance utilization_source;
  Watts busy_power, idle_power, peak_power;
  double pue = 1;
  Bytes storage;
  double spot_goodput = 1;
  double rented_gpu_speed = 1;
  std::optional<TrainingRun> run;
};

enum class CostGroup { equipment, facility, energy, upkeep, staff, rent, cloud, resale, tax };
constexpr auto names_of(CostGroup) {
  return names("equipment", "facility", "energy", "upkeep", "staff", "rent", "cloud", "resale", "tax");
}
inline constexpr std::size_t cost_group_count = names_of(CostGroup{}).size();
inline constexpr std::array all_sourcings = {Sourcing::buy,      Sourcing::lease, Sourcing::on_demand,
                                             Sourcing::reserved, Sourcing::spot,  Sourcing::hybrid};
inline constexpr std::array all_rentals = {Sourcing::on_demand, Sourcing::reserved, Sourcing::spot};

std::string_view title_of(Sourcing sourcing);
std::string_view phrase_of(Sourcing sourcing);  // "renting on demand"
std::string_view title_of(CostGroup group);
// The key of one option's result: buy_total_usd.
std::string key_of(Sourcing sourcing, std::string_view result);

// The option that a line such as "cheapest" names.
inline Sourcing chosen(const Ledger& book, std::string_view key) { return static_cast<Sourcing>(book.value(key)); }

// One option's monthly cash flows. Costs are positive and receipts negative.
struct Statement {
  std::array<std::optional<LineId>, cost_group_count> groups;
  LineId net, cumulative;

  std::optional<LineId> group(CostGroup which) const { return groups[index_of(which)]; }
};

struct PurchaseCells {
  LineId quantity, unit_price, cost;
};

// An uncertain input, its range, and the result at each end of it.
struct Driver {
  std::string key;  // as a scenario names it
  LineId input, low, high, result_at_low, result_at_high;
};

// The buy-versus-rent case. Inputs and results are the ledger's lines, by key.
struct CostModel {
  Ledger ledger;
  Purchase purchase;
  std::vector<PurchaseCells> purchase_cells;  // one for each of its lines
  std::array<Statement, all_sourcings.size()> statements;

  std::optional<LineId> tornado_result;  // the NPV of buying, or with nothing to rent its present cost
  std::vector<Driver> drivers;           // the widest swing first

  const Statement& statement(Sourcing sourcing) const { return statements[index_of(sourcing)]; }
  Statement& statement(Sourcing sourcing) { return statements[index_of(sourcing)]; }
};

// Each option's cash flows, and buying against renting.
CostModel build_cost_model(const Finance& finance, const CostBasis& basis);
// Adds what only reports show: break-even rents, the verdict without resale, the tornado, the budget and the checks.
void add_analysis(CostModel& model);

}  // namespace flopcast::core
