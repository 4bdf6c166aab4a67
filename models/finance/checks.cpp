#include "models/finance/checks.hpp"

#include "models/finance/cost_model.hpp"

namespace flopcast::core {

void add_checks(CostModel& model, const BudgetLines& budget) {
  constexpr double tolerance = 1e-7;
  Ledger& book = model.ledger;
  book.begin_section("The inputs and the model");
  const auto check = [&](std::string_view label, const Formula& holds) {
    book.once("", label, when(holds, 1, 0), Measure::flag, Role::check);
  };
  const auto agree = [](const Formula& a, const Formula& b) {
    return absolute(a - b) <= tolerance * (1 + absolute(b));
  };
  const InputLines& in = model.inputs;
  const LineId total = model.owning.statement.total, years = in.accounting.years, utilization = in.utilization;
  const LineId break_even = model.verdict.break_even_utilization, npv = model.verdict.npv;

  check("The horizon is between one month and seven years", both(0.08 <= years, years <= most_months / 12.0));
  check("Utilization is above 0% and at most 100%", both(0 < utilization, utilization <= 1));
  check("The budget's cash adds up to the total cost of buying",
        agree(row_total(budget.cash) + budget.sale_forgone, total));
  check("The effect on profit adds up to it too", agree(row_total(budget.expense) + budget.gain_forgone, total));
  for (const Asset& asset : model.owning.assets) {
    if (asset.use)
      check(asset.label("The busiest year's utilization is at most 100%"),
            utilization * row_max(*asset.use) <= 1 + tolerance);
    if (asset.owned()) continue;
    const LeaseContract& lease = *model.lease.contracts[asset.index];
    const LineId equipment = asset.price.equipment;
    check(asset.label("The lease's payments leave just its buy-out to pay"),
          when(lease.months <= asset.holding.months,
               agree(lease.buyout + equipment, (1 + in.lease.lease_buyout_share) * equipment), 1));
  }
  check("Two ways to the break-even utilization agree",
        when(known(break_even), agree(break_even, model.hybrid.threshold), 1));
  check("Buying pays back, discounted, just when its NPV is not negative",
        when(known(npv), equals(0 <= npv, known(model.verdict.discounted_payback_months)), 1));
  check("Any wait for the cluster, and any work beyond it, has a rental price",
        when(0 < in.owning.delivery_months + in.owning.bring_up_months + in.fixed.burst_share,
             0 < model.renting.stopgap_price, 1));
}

}  // namespace flopcast::core
