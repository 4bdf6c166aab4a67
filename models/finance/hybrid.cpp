#include <fmt/core.h>

#include "models/finance/cost_stages.hpp"

// Owning a share of the cluster and renting the peaks on demand. Both costs are linear in use, so a GPU is worth owning
// just when demand keeps it busier than the break-even utilization, and the best share can be read off the demand
// curve.
namespace flopcast::core {
namespace {

struct Split {
  LineId owned;  // the share of the cluster
  LineId used;   // its allocated hours, over the whole cluster's hours
};

// With no curve, demand is all or nothing, which is the least that a hybrid can gain from.
Split split_plain(Ledger& book, LineId threshold) {
  const LineId utilization = book["utilization"];
  const LineId owned = book.once("hybrid_owned_share", "Share of the cluster to own",
                                 when(threshold <= utilization, 1, 0), Measure::share);
  return {owned, book.once("", "Its hours used, over the whole cluster's", owned * utilization, Measure::share)};
}

Split split_on_curve(Ledger& book, LineId threshold, const std::vector<LineId>& curve) {
  const Formula slice = greatest({1, round_up(least({1, threshold}) * demand_slices)});
  const LineId owned =
      book.once("hybrid_owned_share", "Share of the cluster to own",
                when(threshold <= 1, least({1, choose(slice, {curve.begin(), curve.end()})}), 0), Measure::share);
  std::vector<LineId> served;
  served.reserve(curve.size());
  for (const LineId demand : curve) {
    served.push_back(book.once("", fmt::format("Demand that it serves in slice {}", served.size() + 1),
                               least({owned, demand}), Measure::share));
  }
  const Formula used = when(0 < sum_of(curve), book["demand_share"] * sum_of(served) / sum_of(curve), 0);
  return {owned, book.once("", "Its hours used, over the whole cluster's", least({used, owned, book["utilization"]}),
                           Measure::share)};
}

}  // namespace

void add_hybrid(CostModel& model) {
  Ledger& book = model.ledger;
  book.begin_section("Hybrid: workings");
  const Formula energy = with_growth(book, book["working_energy"]);
  const LineId tax = book["effective_tax_rate"], utilization = book["utilization"];
  const Formula available = known(book["on_demand_present_cost_usd"]);
  const LineId rent =
      book.monthly("Rent avoided, if every GPU were busy", with_growth(book, book["in_service"] * book["whole_rent"]));
  const LineId saving = book.monthly("The same, less energy and after tax", (1 - tax) * (rent - energy));
  const LineId worth = book.once("", "Present saving, if every GPU were busy", sum_product(saving, book["discount"]));
  const Formula shortfall = book["buy_present_cost_usd"] - book["on_demand_present_cost_usd"];
  const LineId threshold =
      book.once("hybrid_threshold", "Utilization at which a GPU is worth owning; 200% for never",
                when(both(available, 0 < worth), utilization + shortfall / worth, 2), Measure::share);

  const std::vector<LineId> curve = numbered(book, "demand_slice");
  const auto [owned, used] = curve.empty() ? split_plain(book, threshold) : split_on_curve(book, threshold, curve);
  const LineId busier =
      book.once("", "Hours used beyond its share of the whole cluster's", used - owned * utilization, Measure::share);

  GroupFlows flows;
  for (std::size_t index = 0; index < cost_group_count; ++index) {
    const auto group = static_cast<CostGroup>(index);
    Formula flow = owned * *model.statement(Sourcing::buy).group(group);
    if (const auto rented = model.statement(Sourcing::on_demand).group(group)) flow = flow + (1 - owned) * *rented;
    if (group == CostGroup::energy) flow = flow + busier * energy;
    if (group == CostGroup::rent) flow = flow - busier * rent;
    if (group == CostGroup::tax) flow = flow + busier * tax * (rent - energy);
    flows.emplace_back(group, flow);
  }
  add_statement(model, Sourcing::hybrid, flows, available);
}

}  // namespace flopcast::core
