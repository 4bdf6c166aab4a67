#pragma once
#include "models/finance/statement.hpp"

namespace flopcast::core {

// Every option's statement, each from its own stage.
struct Statements {
  const Statement &buy, &lease, &hybrid, &blended;
  const ByRental<Statement>& rentals;

  const Statement& operator[](Sourcing sourcing) const;
};

// Buying, against one way of renting.
struct Returns {
  LineId npv, irr, payback_months, discounted_payback_months;
  LineId saving_paid;  // monthly: the flows whose IRR that is
};

struct AgainstRental : Returns {
  LineId break_even_utilization;
  LineId buying_wins;  // on which side of that
};

struct VerdictLines {
  ByRental<AgainstRental> against;
  Returns against_blended;
  std::vector<LineId> busier_npvs;  // against on demand, reserved and blended, were the utilization one higher
  LineId cheapest, cheapest_present_cost;
  LineId cheaper_rental;  // of on demand, reserved and blended, which the next five are about
  LineId rent_present_cost, npv, irr, payback_months, discounted_payback_months;
  LineId break_even_utilization;  // against on demand
  LineId owning_wins;
  LineId margin;  // of the cheapest option over the cheaper rental if owning wins, and else over buying

  const Returns& returns(Sourcing rental) const {
    return rental == Sourcing::blended ? against_blended : against[rental];
  }
};

// With `npv`, there are no lines for the IRR, payback or break-even.
enum class VerdictScope { npv, returns };

VerdictLines add_verdict(Ledger& book, const CommonLines& common, const Statements& statements, VerdictScope scope);

// Adds a line whose value is an option, and reads one.
LineId add_option_line(Ledger& book, std::string_view name, std::string_view label, const Formula& option);
inline Sourcing chosen(const Ledger& book, LineId line) { return static_cast<Sourcing>(book.value(line)); }
inline Formula option_value(Sourcing sourcing) { return static_cast<double>(index_of(sourcing)); }

}  // namespace flopcast::core
