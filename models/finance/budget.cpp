#include "models/finance/budget.hpp"
#include <fmt/core.h>
#include <functional>

namespace flopcast::core {
namespace {

Formula loss_on_sale(Ledger& book, const Asset& asset) {
  return asset.holding.sold *
         book.once("", asset.label("Book value at the sale, less what it fetches"),
                   asset.opening.book_value - row_total(asset.book_depreciation.charge) - asset.resale);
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

// Monthly.
struct BudgetRows {
  LineId capex, running, proceeds, tax, depreciation, loss;
  std::vector<std::pair<std::string, std::vector<std::pair<const char*, LineId>>>> pools;
};

// Month 0 is the first day of the first month.
BudgetPeriods add_periods(Ledger& book, const CommonLines& common, Period period, const BudgetRows& rows,
                          const Statements& statements) {
  const TimelineLines& time = common.time;
  const int months = period == Period::yearly ? 12 : 3;
  const char* name = period == Period::yearly ? "Fiscal year" : "Quarter, counted from the first fiscal year's start";
  book.begin_section("Budget: workings");
  const LineId of_month =
      book.monthly(name, round_up((greatest({1, time.month}) + time.first_fiscal_month - 1) / months), Measure::count);
  BudgetPeriods budget{book.count_periods(name, period, 1)};
  const auto sum = [&](std::string_view label, LineId monthly) {
    const Formula total = sum_where(of_month, budget.number, monthly);
    const Measure measure = book.line(monthly).measure;
    return measure == Measure::usd
               ? book.periodic(period, label, in_reported_currency(common.in.accounting, total), Measure::reported)
               : book.periodic(period, label, total, measure);
  };
  const auto total = [&](const char* label, const Formula& formula) {
    return book.periodic(period, label, formula, Measure::reported, Role::total);
  };

  book.begin_section("Dates");
  budget.first_day = book.periodic(period, "From",
                                   months_later(time.start, months * (budget.number - 1) + 1 - time.first_fiscal_month),
                                   Measure::date);
  budget.last_day = book.periodic(period, "To", months_later(budget.first_day, months) - 1, Measure::date);
  book.begin_section("Buy: cash");
  budget.capex = sum("Capex", rows.capex);
  budget.running = sum("Running costs", rows.running);
  budget.resale = sum("Resale, and the facility's book value", rows.proceeds);
  budget.tax = sum("Tax", rows.tax);
  budget.cash = total("Net cash out", sum_of({budget.capex, budget.running, budget.resale, budget.tax}));
  book.begin_section("Buy: effect on profit");
  const LineId expense = total(
      "Expense before tax",
      sum_of({sum("Running costs", rows.running), sum("Depreciation, and prepaid services used up", rows.depreciation),
              sum("Loss on the sale, or a gain", rows.loss)}));
  budget.expense = total("Expense after tax", expense * (1 - common.work.effective_tax_rate));
  for (const auto& [title, lines] : rows.pools) {
    book.begin_section(title);
    for (const auto& [label, monthly] : lines) sum(label, monthly);
  }
  book.begin_section("Net cash out under each option; 0 where no price is known");
  for (const Sourcing sourcing : all_sourcings) sum(title_of(sourcing), statements[sourcing].net);
  return budget;
}

}  // namespace

Formula in_reported_currency(const AccountingInputs& terms, const Formula& usd) {
  return terms.exchange_rate ? usd / *terms.exchange_rate : usd;
}

BudgetLines add_budget(Ledger& book, const CommonLines& common, const OwningLines& owning,
                       const Statements& statements) {
  const TimelineLines& time = common.time;
  book.begin_section("Budget: workings");
  BudgetLines budget;
  budget.horizon_end = book.once("horizon_end", "Last day of the horizon",
                                 months_later(time.start, time.horizon_months) - 1, Measure::date);
  book.monthly("Date", months_later(time.start, time.month) - when(0 < time.month, 1, 0), Measure::date);
  budget.month_charted = book.monthly("Month, held at the horizon for the chart",
                                      least({time.month, time.horizon_months}), Measure::count);
  const LineId capex =
      book.monthly("Capex", *owning.statement.flow_of(CostGroup::equipment) + time.first * owning.premises.facility);
  const LineId proceeds =
      book.monthly("Resale, and the facility's book value",
                   -sum_over(owning.assets, std::mem_fn(&Asset::proceeds)) - time.last * owning.facility_left);
  const Formula charge = sum_over(owning.assets, [](const Asset& asset) { return asset.book_depreciation.charge; });
  const LineId depreciation = book.monthly("Book depreciation", charge + owning.facility_depreciation);
  const LineId loss = book.monthly(
      "Loss on the sale", sum_over(owning.assets, [&](const Asset& asset) { return loss_on_sale(book, asset); }));

  const LineId tax_rate = common.work.effective_tax_rate;
  const auto over_owned = [&](LineId OpeningLines::* line) {
    return sum_over_owned(owning.assets, [line](const Asset& asset) { return asset.opening.*line; });
  };
  const LineId value =
      book.once("", "Selling what is already owned would bring", over_owned(&OpeningLines::market_value));
  const Formula tax_avoided = tax_rate * (value - over_owned(&OpeningLines::tax_basis));
  budget.sale_forgone =
      book.once("sale_forgone_usd", "Selling what is already owned would bring, after tax", value - tax_avoided);
  budget.gain_forgone = book.once("", "That sale's gain on the books, after tax",
                                  (1 - tax_rate) * (value - over_owned(&OpeningLines::book_value)));
  LineId tax = *owning.statement.flow_of(CostGroup::tax);
  if (owning.has_pools()) tax = book.monthly("Tax that is paid or saved", tax + time.first * tax_avoided);
  BudgetRows rows{capex, owning.running.total, proceeds, tax, depreciation, loss};
  for (const Asset& asset : owning.assets) {
    if (owning.has_pools()) rows.pools.emplace_back(asset.label("Buy: one pool"), add_pool_rows(book, common, asset));
  }
  budget.years = add_periods(book, common, Period::yearly, rows, statements);
  budget.quarters = add_periods(book, common, Period::quarterly, rows, statements);

  const AccountingInputs& terms = common.in.accounting;
  book.begin_section(fmt::format("Cumulative cost, in {}", name_of(terms.currency.code)));
  for (const Sourcing sourcing : all_sourcings) {
    const LineId usd = statements[sourcing].cumulative;
    budget.cumulative[index_of(sourcing)] =
        terms.exchange_rate ? book.monthly(title_of(sourcing), in_reported_currency(terms, usd), Measure::reported)
                            : usd;
  }
  return budget;
}

}  // namespace flopcast::core
