#include "models/finance/budget.hpp"
#include <functional>

namespace flopcast::core {
namespace {

Formula loss_on_sale(const Asset& asset) {
  return asset.holding.sold * (asset.opening.book_value - row_total(asset.book_depreciation.charge) - asset.resale);
}

// Each is a label and a monthly line.
std::vector<std::pair<const char*, LineId>> add_pool_rows(Ledger& book, const CommonLines& common, const Asset& asset) {
  std::vector<std::pair<const char*, LineId>> rows;
  const auto add = [&](const char* label, const Formula& formula, Measure measure = Measure::usd) {
    rows.emplace_back(label, book.monthly(asset.label(label), formula, measure));
  };
  const PoolCostLines& own = asset.running;
  if (!asset.owned()) add("Purchase", asset.payment());
  add("Its own running costs", sum_of({own.energy, own.space, own.support, own.spares, own.software}));
  add("Sale", -asset.proceeds());
  add("GPU-hours used",
      with_growth(asset.holding.held * asset.gpus * common.in.fixed.hours_per_month * common.in.utilization, asset.use),
      Measure::count);
  return rows;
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
  const LineId capex =
      book.monthly("Capex", *owning.statement.flow_of(CostGroup::equipment) + time.first * owning.premises.facility);
  const LineId proceeds =
      book.monthly("Resale, and the facility's book value",
                   -sum_over(owning.assets, std::mem_fn(&Asset::proceeds)) - time.last * owning.facility_left);
  const Formula charge = sum_over(owning.assets, [](const Asset& asset) { return asset.book_depreciation.charge; });
  const LineId depreciation = book.monthly("Book depreciation", charge + owning.facility_depreciation);
  const LineId loss = book.monthly("Loss on the sale", sum_over(owning.assets, loss_on_sale));

  const LineId tax_rate = common.work.effective_tax_rate;
  const auto over_owned = [&](LineId OpeningLines::* line) {
    return sum_over_owned(owning.assets, [line](const Asset& asset) { return asset.opening.*line; });
  };
  const Formula value = over_owned(&OpeningLines::market_value);
  const Formula tax_avoided = tax_rate * (value - over_owned(&OpeningLines::tax_basis));
  budget.sale_forgone =
      book.once("sale_forgone_usd", "Selling what is already owned would bring, after tax", value - tax_avoided);
  budget.gain_forgone = book.once("", "That sale's gain on the books, after tax",
                                  (1 - tax_rate) * (value - over_owned(&OpeningLines::book_value)));
  LineId tax = *owning.statement.flow_of(CostGroup::tax);
  if (owning.has_pools()) tax = book.monthly("Tax that is paid or saved", tax + time.first * tax_avoided);
  std::vector<std::vector<std::pair<const char*, LineId>>> pools;
  for (const Asset& asset : owning.assets) {
    if (owning.has_pools()) pools.push_back(add_pool_rows(book, common, asset));
  }

  budget.fiscal_year = book.count_periods("Fiscal year", Period::yearly, 1);
  const auto by_year = [&](std::string_view label, LineId monthly) {
    return book.yearly(label, sum_where(year_of_month, budget.fiscal_year, monthly), Role::calculation,
                       book.line(monthly).measure);
  };

  book.begin_section("Buy: cash");
  budget.cash = book.yearly("Net cash out",
                            sum_of({by_year("Capex", capex), by_year("Running costs", owning.running.total),
                                    by_year("Resale, and the facility's book value", proceeds), by_year("Tax", tax)}),
                            Role::total);

  book.begin_section("Buy: effect on profit");
  const LineId expense = book.yearly(
      "Expense before tax",
      sum_of({by_year("Running costs", owning.running.total), by_year("Depreciation, straight-line", depreciation),
              by_year("Loss on the sale, or a gain", loss)}),
      Role::total);
  budget.expense = book.yearly("Expense after tax", expense * (1 - common.work.effective_tax_rate), Role::total);

  for (std::size_t i = 0; i < pools.size(); ++i) {
    book.begin_section(owning.assets[i].label("Buy: one pool"));
    for (const auto& [label, monthly] : pools[i]) by_year(label, monthly);
  }
  book.begin_section("Net cash out under each option; 0 where no price is known");
  for (const Sourcing sourcing : all_sourcings) by_year(title_of(sourcing), statements[sourcing].net);
  return budget;
}

}  // namespace flopcast::core
