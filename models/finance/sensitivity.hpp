#pragma once
#include <string_view>
#include <vector>

#include "models/finance/owning.hpp"
#include "models/finance/verdict.hpp"

namespace flopcast::core {

// An uncertain input, its range, and the result at each end of it.
struct Driver {
  std::string_view key;  // as a scenario names it
  LineId input, low, high, result_at_low, result_at_high;
};

struct WithoutResale {
  LineId cheapest, buy_present_cost, npv;
};

struct SensitivityLines {
  ByRental<LineId> break_even_price;
  WithoutResale without_resale;
  LineId tornado_result;        // the NPV of buying, or with nothing to rent its present cost
  std::vector<Driver> drivers;  // the widest swing first
};

SensitivityLines add_sensitivity(Ledger& book, const InputLines& in, const RentingLines& renting,
                                 const OwningLines& owning, const VerdictLines& verdict);

}  // namespace flopcast::core
