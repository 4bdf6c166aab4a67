#include "models/finance/lease.hpp"

namespace flopcast::core {
namespace {

LeaseContract add_contract(Ledger& book, const LeaseInputs& terms, const Asset& asset) {
  const auto once = [&](const char* name, const char* label, const Formula& formula, Measure measure = Measure::usd) {
    return book.once(asset.cell_name(name), asset.label(label), formula, measure);
  };
  const LineId held = asset.holding.months, equipment = asset.price.equipment, given_term = terms.lease_term_months;
  const Formula rate = terms.lease_rate / 12, residual = terms.lease_buyout_share * equipment;
  LeaseContract lease;
  lease.months =
      once("lease_months", "Months in the lease", when(known(given_term), nearest(given_term), held), Measure::count);
  lease.payment =
      once("lease_payment_usd", "Monthly payment, in advance", payment_for(rate, lease.months, equipment, residual));
  lease.end = once("lease_end_month", asset.start_month ? "Months until it ends" : "Month in which it ends",
                   least({lease.months, held}), Measure::count);
  lease.buyout = once("lease_buyout_usd", "Buy-out, or the balance if the horizon comes first",
                      balance_of(rate, lease.end, lease.payment, equipment));
  lease.liability =
      once("lease_liability_usd", "Liability and right-of-use asset at the start, if the buy-out is optional",
           equipment - residual / power(1 + rate, lease.months));
  return lease;
}

struct LeaseFlows {
  LineId paid, deducted, over_buying;
};

LeaseFlows add_lease_flows(Ledger& book, const CommonLines& common, const Asset& asset, const LeaseContract& lease) {
  const HoldingLines& holding = asset.holding;
  const Formula age = asset.start_month ? common.time.month - *asset.start_month : common.time.month;
  const Formula running = asset.start_month ? both(0 <= age, age < lease.end) : age < lease.end;
  const LineId payments = book.monthly(asset.label("Payments"), when(running, lease.payment, 0));
  const LineId paid =
      book.monthly(asset.label("Payments and buy-out"), payments + when(equals(age, lease.end), lease.buyout, 0));
  const LineId deducted = book.monthly(asset.label("Deducted for tax"), payments + holding.sold * lease.buyout);
  return {paid, deducted,
          book.monthly(asset.label("Cost of leasing over buying, after tax"),
                       paid - asset.payment() - common.work.effective_tax_rate * (deducted - asset.deducted))};
}

}  // namespace

// A lease stands in for a loan, so what it changes is discounted at the cost of debt. At the discount rate, any cheaper
// loan would look like a saving, and so would payments in advance that counted as paid at the year's end.
LeaseLines add_lease(Ledger& book, const CommonLines& common, const OwningLines& owning) {
  const auto& [in, time, work] = common;
  book.begin_section("Lease: workings");
  LeaseLines lease;
  for (const Asset& asset : owning.assets)
    lease.contracts.push_back(asset.owned() ? std::nullopt : std::optional(add_contract(book, in.lease, asset)));
  const LineId debt = book.once(
      "after_tax_cost_of_debt", "Cost of debt after tax, at most the discount rate",
      least({in.lease.borrowing_rate * (1 - work.effective_tax_rate), in.accounting.discount_rate}), Measure::share);
  std::vector<LeaseFlows> flows(owning.assets.size());
  for (const Asset& asset : owning.assets) {
    const std::optional<LeaseContract>& contract = lease.contracts[asset.index];
    flows[asset.index] =
        contract ? add_lease_flows(book, common, asset, *contract) : LeaseFlows{.deducted = asset.deducted};
  }
  const LineId discount =
      book.monthly("Discount factor at the cost of debt", power(1 + debt, -time.month / 12), Measure::factor);

  Formula present_cost = owning.statement.present_cost;
  for (const Asset& asset : owning.assets) {
    if (asset.owned()) continue;
    // The loan is taken out when the asset is bought, and the wait until then is discounted as for buying.
    Formula extra = sum_product(flows[asset.index].over_buying, discount);
    if (asset.start_month)
      extra = extra * power((1 + debt) / (1 + in.accounting.discount_rate), *asset.start_month / 12);
    present_cost = present_cost + book.once("", asset.label("Present cost of leasing over buying"), extra);
  }
  const Formula paid = sum_over_bought(owning.assets, [&](const Asset& asset) { return flows[asset.index].paid; });
  const Formula deducted = sum_over(owning.assets, [&](const Asset& asset) { return flows[asset.index].deducted; });
  lease.statement =
      add_statement(book, common, Sourcing::lease, owner_flows(book, common, owning, paid, deducted), {}, present_cost);
  return lease;
}

}  // namespace flopcast::core
