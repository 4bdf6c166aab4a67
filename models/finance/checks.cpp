#include "models/finance/checks.hpp"

#include "models/finance/cost_model.hpp"

namespace flopcast::core {

void add_checks(CostModel& model, const BudgetLines& budget) {
  constexpr double tolerance = 1e-7;
  constexpr const char* overwritten = "A formula has been overwritten. Undo that, or export the workbook again.";
  Ledger& book = model.ledger;
  const InputLines& in = model.inputs;
  const auto agree = [](const Formula& a, const Formula& b) {
    return absolute(a - b) <= tolerance * (1 + absolute(b));
  };
  const LineId total = model.owning.statement.total, years = in.accounting.years, utilization = in.utilization;
  const LineId break_even = model.verdict.break_even_utilization, npv = model.verdict.npv;
  const auto adds_up = [&](LineId periods, LineId left_out) {
    const std::optional<LineId> rate = in.accounting.exchange_rate;
    return agree((rate ? row_total(periods) * *rate : row_total(periods)) + left_out, total);
  };

  book.begin_section("The inputs and the model");
  book.check("The horizon is between one month and seven years", both(0.08 <= years, years <= most_months / 12.0),
             "The cash flows hold 84 months. Change the horizon.");
  book.check("Utilization is above 0% and at most 100%", both(0 < utilization, utilization <= 1),
             "Utilization is a share of the hours owned. Change it.");
  if (!in.owning.payments.empty()) {
    Formula paid = 0;
    for (const PaymentInputs& payment : in.owning.payments) paid = paid + payment.share;
    book.check("The payments add up to the price", agree(paid, 1),
               "The payments' shares do not add up to 100%. Change them.");
  }
  book.check("The budget's cash adds up to the total cost of buying", adds_up(budget.years.cash, budget.sale_forgone),
             overwritten);
  book.check("So does that of its quarters", adds_up(budget.quarters.cash, budget.sale_forgone), overwritten);
  book.check("The effect on profit adds up to it too", adds_up(budget.years.expense, budget.gain_forgone), overwritten);
  for (const Asset& asset : model.owning.assets) {
    if (asset.use) {
      book.check(asset.label("The busiest year's utilization is at most 100%"),
                 utilization * row_max(*asset.use) <= 1 + tolerance,
                 "Demand grows, so this mean would overfill one year. Lower the utilization.");
    }
    if (asset.owned()) continue;
    const LeaseContract& lease = *model.lease.contracts[asset.index];
    const Formula gap = absolute(lease.buyout - in.lease.lease_buyout_share * asset.price.equipment);
    book.check(asset.label("The lease's payments leave just its buy-out to pay"),
               when(lease.months <= asset.holding.months, gap <= tolerance * asset.price.equipment, 1), overwritten);
  }
  book.check("Two ways to the break-even utilization agree",
             when(known(break_even), agree(break_even, model.hybrid.threshold), 1), overwritten);
  book.check("Buying pays back, discounted, just when its NPV is not negative",
             when(known(npv), equals(0 <= npv, known(model.verdict.discounted_payback_months)), 1), overwritten);
  book.check("Any wait for the cluster has a rental price",
             when(0 < in.owning.delivery_months + in.owning.bring_up_months, 0 < model.renting.bridge_price, 1),
             "The wait counts as free. Give an on-demand price, or one for the wait.");
  book.check("Any work beyond the cluster has one too",
             when(0 < in.fixed.burst_share, 0 < model.renting.stopgap_price, 1),
             "That work counts as free. Give an on-demand price.");
}

}  // namespace flopcast::core
