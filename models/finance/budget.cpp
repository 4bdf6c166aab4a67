#include "models/finance/budget.hpp"

namespace flopcast::core {
namespace {

Formula capex_paid(const TimelineLines& time, const OwningLines& owning) {
  if (owning.single_purchase()) return time.first * owning.capex;
  return *owning.statement.flow_of(CostGroup::equipment) + time.first * owning.premises.facility;
}

Formula sale_proceeds(const TimelineLines& time, const OwningLines& owning) {
  if (owning.single_purchase()) return -time.last * (owning.cluster().resale + owning.facility_left);
  return *owning.statement.flow_of(CostGroup::resale) - time.last * owning.facility_left;
}

Formula loss_on_sale(const Asset& asset) {
  return asset.holding.sold * (asset.price.equipment - row_total(asset.book_depreciation.charge) - asset.resale);
}

}  // namespace

BudgetLines add_budget(Ledger& book, const CommonLines& common, const OwningLines& owning,
                       const Statements& statements) {
  const TimelineLines& time = common.time;
  book.begin_section("Budget: workings");
  BudgetLines budget;
  const LineId year_of_month = book.monthly(
      "Fiscal year", round_up((greatest({1, time.month}) + common.in.accounting.first_fiscal_month - 1) / 12),
      Measure::count);
  budget.month_charted = book.monthly("Month, held at the horizon for the chart",
                                      least({time.month, time.horizon_months}), Measure::count);
  const LineId capex = book.monthly("Capex", capex_paid(time, owning));
  const LineId proceeds = book.monthly("Resale, and the facility's book value", sale_proceeds(time, owning));
  const Formula charge = sum_over(owning.assets, [](const Asset& asset) { return asset.book_depreciation.charge; });
  const LineId depreciation = book.monthly("Book depreciation", charge + owning.facility_depreciation);
  const LineId loss = book.monthly("Loss on the sale", sum_over(owning.assets, loss_on_sale));

  budget.fiscal_year = book.count_periods("Fiscal year", Period::yearly, 1);
  const auto by_year = [&](std::string_view label, LineId monthly) {
    return book.yearly(label, sum_where(year_of_month, budget.fiscal_year, monthly));
  };

  book.begin_section("Buy: cash");
  budget.cash = book.yearly("Net cash out",
                            sum_of({by_year("Capex", capex), by_year("Running costs", owning.running.total),
                                    by_year("Resale, and the facility's book value", proceeds),
                                    by_year("Tax", *owning.statement.flow_of(CostGroup::tax))}),
                            Role::total);

  book.begin_section("Buy: effect on profit");
  const LineId expense = book.yearly(
      "Expense before tax",
      sum_of({by_year("Running costs", owning.running.total), by_year("Depreciation, straight-line", depreciation),
              by_year("Loss on the sale, or a gain", loss)}),
      Role::total);
  budget.expense = book.yearly("Expense after tax", expense * (1 - common.work.effective_tax_rate), Role::total);

  book.begin_section("Net cash out under each option; 0 where no price is known");
  for (const Sourcing sourcing : all_sourcings) by_year(title_of(sourcing), statements[sourcing].net);
  return budget;
}

}  // namespace flopcast::core
