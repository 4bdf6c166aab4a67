#include "models/finance/hybrid.hpp"

#include <fmt/core.h>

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
Split split_plain(Ledger& book, LineId threshold, LineId utilization) {
  const LineId owned = book.once("hybrid_owned_share", "Share of the cluster to own",
                                 when(threshold <= utilization, 1, 0), Measure::share);
  return {owned, book.once("", "Its hours used, over the whole cluster's", owned * utilization, Measure::share)};
}

Split split_on_curve(Ledger& book, LineId threshold, const CommonLines& common) {
  const std::vector<LineId>& curve = common.in.fixed.demand_curve;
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
  const Formula used = when(0 < sum_of(curve), common.work.demand_share * sum_of(served) / sum_of(curve), 0);
  return {owned, book.once("", "Its hours used, over the whole cluster's", least({used, owned, common.in.utilization}),
                           Measure::share)};
}

}  // namespace

HybridLines add_hybrid(Ledger& book, const CommonLines& common, const RentingLines& renting,
                       const OwningLines& owning) {
  const auto& [in, time, work] = common;
  const Statement &buy = owning.statement, &on_demand = renting.statements.on_demand;
  book.begin_section("Hybrid: workings");
  const LineId energy = book.monthly(
      "Energy above idle, if every GPU were busy",
      sum_over(owning.assets, [](const Asset& asset) { return with_growth(asset.running.working_energy, asset.use); }));
  const Formula working =
      sum_over(owning.assets, [](const Asset& asset) { return asset.share_of_work(asset.service.in_service); });
  const LineId tax = work.effective_tax_rate, utilization = in.utilization;
  const Formula available = known(on_demand.present_cost);
  const LineId rent =
      book.monthly("Rent avoided, if every GPU were busy",
                   (working + owning.awaited) * renting.whole_rent - owning.awaited * renting.bridge_rent);
  const LineId saving = book.monthly("The same, less energy and after tax", (1 - tax) * (rent - energy));
  const LineId worth = book.once("", "Present saving, if every GPU were busy", sum_product(saving, time.discount));
  const Formula shortfall = buy.present_cost - on_demand.present_cost;
  const LineId threshold =
      book.once("hybrid_threshold", "Utilization at which a GPU is worth owning; 200% for never",
                when(both(available, 0 < worth), utilization + shortfall / worth, 2), Measure::share);

  const auto [owned, used] = in.fixed.demand_curve.empty() ? split_plain(book, threshold, utilization)
                                                           : split_on_curve(book, threshold, common);
  const LineId busier =
      book.once("", "Hours used beyond its share of the whole cluster's", used - owned * utilization, Measure::share);

  std::vector<GroupFlow> flows;
  for (const CostGroup group : all_cost_groups) {
    Formula flow = owned * *buy.flow_of(group);
    if (const auto rented = on_demand.flow_of(group)) flow = flow + (1 - owned) * *rented;
    if (group == CostGroup::energy) flow = flow + busier * energy;
    if (group == CostGroup::rent) flow = flow - busier * rent;
    if (group == CostGroup::tax) flow = flow + busier * tax * (rent - energy);
    flows.push_back({group, flow});
  }
  return {threshold, owned, add_statement(book, common, Sourcing::hybrid, flows, available)};
}

}  // namespace flopcast::core
