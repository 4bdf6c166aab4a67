#pragma once
#include <string_view>
#include <vector>

#include "models/finance/owning.hpp"
#include "models/finance/verdict.hpp"

namespace flopcast::core {

// An uncertain input, its range, and the result at each end of it. A workbook has the results as they were written.
struct Driver {
  std::string_view key;  // as a scenario names it
  LineId input, low, high;
  Usd result_at_low, result_at_high;
};

struct WithoutResale {
  LineId cheapest, buy_present_cost, npv;
};

// The NPV of buying against one rental is linear both in a change in all rents and in the utilization.
struct NpvPlane {
  Sourcing rental = Sourcing::on_demand;
  LineId now, per_rent, per_utilization, per_both;
};

struct SensitivityLines {
  ByRental<LineId> break_even_price;
  WithoutResale without_resale;
  LineId tornado_result;               // the NPV of buying, or with nothing to rent its present cost
  std::vector<Driver> drivers;         // the widest swing first
  Usd low_case, base_case, high_case;  // that result in each
  std::vector<NpvPlane> planes;        // of the rentals that the headline may be against
};

SensitivityLines add_sensitivity(Ledger& book, const InputLines& in, const RentingLines& renting,
                                 const OwningLines& owning, const VerdictLines& verdict);

// A result in dollars, were one line different.
Usd result_with(const Ledger& book, LineId input, double value, LineId result);

}  // namespace flopcast::core
