#include "models/finance/cases.hpp"

#include "models/finance/finance.hpp"

namespace flopcast::core {

void add_case(Ledger& book, InputLines& in) {
  const RiskInputs& risk = in.risk;
  const LineId chosen = in.accounting.finance_case;
  book.begin_section("The inputs, as the case has them");
  const LineId shift = book.once("case_shift", "Share of each range, in favour of buying",
                                 when(is_choice(chosen, FinanceCase::low), -risk.case_share,
                                      when(is_choice(chosen, FinanceCase::high), risk.case_share, 0)),
                                 Measure::share);
  const auto replace = [&](LineId& input, const Formula& moved) {
    const Line given = book.line(input);
    input = book.once(given.key + "_used", given.label, when(equals(shift, 0), input, moved), given.measure);
  };
  const auto replace_prices = [&](LineId& change, const Formula& share) {
    replace(change, (1 + change) * (1 + share) - 1);
  };
  replace(in.utilization,
          greatest({0.01, least({in.fixed.most_utilization, in.utilization + shift * risk.utilization_points})}));
  replace_prices(in.renting.rent_price_change, shift * risk.rent_price_share);
  replace(in.renting.rent_trend_per_year,
          greatest({-0.9, in.renting.rent_trend_per_year + shift * risk.rent_trend_points}));
  replace_prices(in.owning.hardware_price_change, -shift * risk.hardware_price_share);
  replace(in.owning.delivery_months, greatest({0, in.owning.delivery_months - shift * risk.delivery_months}));
  in.resale_factor =
      book.once("resale_factor", "Resale value, over what is expected", 1 + shift * risk.resale_share, Measure::factor);
}

}  // namespace flopcast::core
