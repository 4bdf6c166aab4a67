#pragma once
#include "models/finance/statement.hpp"

namespace flopcast::core {

struct RentingLines {
  ByRental<LineId> price_paid;
  LineId billed_hours_per_month;
  LineId stopgap_price;                                // of a short rental; 0 if none is known
  LineId whole_rent, burst_rent, cloud_extras, staff;  // monthly, which an owner's stopgap uses too
  LineId bridge_price, bridge_rent;                    // of the wait for the cluster; the second is monthly
  LineId term_months, next_signing;  // of a reservation; the second is the month in which next month's term starts
  ByRental<Statement> statements;
};

// A renter's flows, around the rent as it is used up and as it is paid.
std::vector<GroupFlow> renter_flows(const CommonLines& common, const RentingLines& renting, LineId expense,
                                    const Formula& cash);

RentingLines add_renting(Ledger& book, const CommonLines& common);

}  // namespace flopcast::core
