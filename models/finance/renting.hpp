#pragma once
#include "models/finance/statement.hpp"

namespace flopcast::core {

struct RentingLines {
  ByRental<LineId> price_paid;
  LineId billed_hours_per_month;
  LineId stopgap_price;                                // of a short rental; 0 if none is known
  LineId whole_rent, burst_rent, cloud_extras, staff;  // monthly, which an owner's stopgap uses too
  ByRental<Statement> statements;
};

RentingLines add_renting(Ledger& book, const CommonLines& common);

}  // namespace flopcast::core
