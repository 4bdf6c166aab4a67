#pragma once
#include "models/finance/owning.hpp"
#include "models/finance/verdict.hpp"

namespace flopcast::core {

struct BudgetLines {
  LineId month_charted;
  LineId fiscal_year;
  LineId cash, expense;  // of buying, by fiscal year and after tax
};

BudgetLines add_budget(Ledger& book, const CommonLines& common, const OwningLines& owning,
                       const Statements& statements);

}  // namespace flopcast::core
