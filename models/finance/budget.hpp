#pragma once
#include "models/finance/owning.hpp"
#include "models/finance/verdict.hpp"

namespace flopcast::core {

// Buying, by quarter or by fiscal year. Amounts are in the currency of reports.
struct BudgetPeriods {
  LineId number, first_day, last_day;
  LineId capex, running, resale, tax;
  LineId cash, expense;  // after tax
};

struct BudgetLines {
  LineId month_charted, horizon_end;
  std::array<LineId, all_sourcings.size()> cumulative;  // each option's monthly cost so far, in that currency too
  BudgetPeriods quarters, years;
  // What the periods leave out of the cost of keeping pools that are already owned: the sale forgone, which is no
  // payment, and its gain over their book value.
  LineId sale_forgone, gain_forgone;
};

// From dollars.
Formula in_reported_currency(const AccountingInputs& terms, const Formula& usd);

BudgetLines add_budget(Ledger& book, const CommonLines& common, const OwningLines& owning,
                       const Statements& statements);

}  // namespace flopcast::core
