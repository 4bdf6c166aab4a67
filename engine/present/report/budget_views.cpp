#include "engine/present/report/cost_views.hpp"
#include "models/base/format.hpp"
#include "models/ledger/day_number.hpp"

namespace flopcast::core {
namespace {

struct BudgetColumn {
  const char *key, *title;
  LineId BudgetPeriods::* line;
};

constexpr auto budget_columns =
    std::to_array<BudgetColumn>({{"capex_usd", "Capex", &BudgetPeriods::capex},
                                 {"running_usd", "Running costs", &BudgetPeriods::running},
                                 {"resale_usd", "Resale", &BudgetPeriods::resale},
                                 {"tax_usd", "Tax", &BudgetPeriods::tax},
                                 {"cash_usd", "Net cash out", &BudgetPeriods::cash},
                                 {"expense_usd", "Expense after tax", &BudgetPeriods::expense}});

// Those that the horizon reaches into.
Value periods_data(const CostModel& model, const BudgetPeriods& periods) {
  const Ledger& book = model.ledger;
  Value list = Value::list();
  for (std::size_t i = 0; i < book.row(periods.number).size(); ++i) {
    const double first = book.row(periods.first_day)[i], last = book.row(periods.last_day)[i];
    if (last < book.value(model.time.start) || first > book.value(model.analysis->budget.horizon_end)) continue;
    Value period = Value::object({{"from", date_text(first)}, {"to", date_text(last)}});
    for (const BudgetColumn& column : budget_columns)
      period.set(column.key, book.row(periods.*column.line)[i] * model.inputs.accounting.currency.rate + 0.0);
    list.push(std::move(period));
  }
  return list;
}

}  // namespace

Value budget_data(const CostModel& model) {
  const BudgetLines& budget = model.analysis->budget;
  return Value::object(
      {{"fiscal_years", periods_data(model, budget.years)}, {"quarters", periods_data(model, budget.quarters)}});
}

Table budget_table(const CostModel& model) {
  Table table{"The budget for buying", {{"Fiscal year to", false}}};
  for (const BudgetColumn& column : budget_columns) table.columns.push_back({column.title});
  const Value years = periods_data(model, model.analysis->budget.years);
  for (const Value& period : years.items()) {
    std::vector<std::string>& row = table.rows.emplace_back(std::vector{period.find("to")->text()});
    for (const BudgetColumn& column : budget_columns)
      row.push_back(readable(period.find(column.key)->number() * units::usd));
  }
  return table;
}

}  // namespace flopcast::core
