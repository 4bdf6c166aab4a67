#pragma once
#include "models/finance/owning.hpp"
#include "models/finance/verdict.hpp"

namespace flopcast::core {

struct BudgetLines {
  LineId month_charted;
  LineId fiscal_year;
  LineId cash, expense;  // of buying, by fiscal year and after tax
  // What those leave out of the cost of keeping pools that are already owned: the sale forgone, which is no payment,
  // and its gain over their book value.
  LineId sale_forgone, gain_forgone;
};

BudgetLines add_budget(Ledger& book, const CommonLines& common, const OwningLines& owning,
                       const Statements& statements);

}  // namespace flopcast::core
