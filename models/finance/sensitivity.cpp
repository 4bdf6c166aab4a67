#include "models/finance/sensitivity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace flopcast::core {
namespace {

// The NPV of buying is linear in a rental's price, so a dollar more gives the slope.
LineId add_break_even_price(Ledger& book, Sourcing rental, LineId price, LineId npv) {
  book.begin_section(fmt::format("What if {} cost a dollar more an hour", phrase_of(rental)));
  const LineId dearer = book.what_if(price, price + 1, {npv}).front();
  book.begin_section("Break-even rent");
  const Formula crossing = price - npv / (dearer - npv);
  return book.once(
      cell_name_of(rental, "break_even_usd_per_gpu_hour"), fmt::format("{}: break-even price", title_of(rental)),
      when(known(npv), when(npv < dearer, when(0 < crossing, crossing, none()), none()), none()), Measure::price);
}

WithoutResale add_verdict_without_resale(Ledger& book, const OwningLines& owning, const VerdictLines& verdict) {
  book.begin_section("What if the hardware fetched nothing");
  const LineId resale = owning.has_pools() ? owning.resale_share : owning.assets.front().resale;
  const std::vector<LineId> without =
      book.what_if(resale, 0, {verdict.cheapest, owning.statement.present_cost, verdict.npv});
  book.begin_section("With no resale value");
  // A choice is a word in a spreadsheet, so it is passed on by name.
  Formula cheapest = option_value(Sourcing::buy);
  for (const Sourcing sourcing : all_sourcings) {
    if (sourcing != Sourcing::buy) cheapest = when(is_choice(without[0], sourcing), option_value(sourcing), cheapest);
  }
  return {add_option_line(book, "cheapest_without_resale", "Cheapest option", cheapest),
          book.once("buy_present_cost_without_resale_usd", "Present cost of buying", without[1]),
          book.once("buy_npv_without_resale_usd", "NPV of buying", without[2])};
}

class Tornado {
 public:
  Tornado(Ledger& book, LineId result) : book_(book), result_(result) {}

  void by_points(const char* key, LineId input, LineId points, double floor, double ceiling) {
    add(key, input, greatest({least({floor, input}), input - points}), least({ceiling, input + points}));
  }
  void by_share(const char* key, LineId input, LineId share, double ceiling) {
    add(key, input, input * (1 - share), least({ceiling, input * (1 + share)}));
  }
  void by_share_of_price(const char* key, LineId change, LineId share) {
    add(key, change, (1 + change) * (1 - share) - 1, (1 + change) * (1 + share) - 1);
  }

  const std::vector<Driver>& widest_first() const { return drivers_; }

 private:
  void add(const char* key, LineId input, const Formula& low, const Formula& high) {
    const std::string label = book_.line(input).label;
    const auto end = [&](const char* side, const Formula& formula) {
      book_.begin_section(fmt::format("Tornado: {}, {}", label, side));
      const LineId value = book_.once("", label, formula, book_.line(input).measure, Role::range);
      return std::pair(value, book_.what_if(input, value, {result_}).front());
    };
    const auto [low_value, at_low] = end("low", low);
    const auto [high_value, at_high] = end("high", high);
    const Driver driver{key, input, low_value, high_value, at_low, at_high};
    const auto narrower = [&](const Driver& other) { return swing(other) < swing(driver); };
    drivers_.insert(std::ranges::find_if(drivers_, narrower), driver);
  }

  double swing(const Driver& driver) const {
    return std::abs(book_.value(driver.result_at_high) - book_.value(driver.result_at_low));
  }

  Ledger& book_;
  LineId result_;
  std::vector<Driver> drivers_;
};

}  // namespace

SensitivityLines add_sensitivity(Ledger& book, const InputLines& in, const RentingLines& renting,
                                 const OwningLines& owning, const VerdictLines& verdict) {
  SensitivityLines lines;
  for (const Sourcing rental : all_rentals) {
    lines.break_even_price[rental] =
        add_break_even_price(book, rental, renting.price_paid[rental], verdict.against[rental].npv);
  }
  lines.without_resale = add_verdict_without_resale(book, owning, verdict);

  const bool rentable = book.figure(verdict.npv).has_value();
  lines.tornado_result = rentable ? verdict.npv : owning.statement.present_cost;
  const RiskInputs& risk = in.risk;
  Tornado tornado(book, lines.tornado_result);
  tornado.by_points("utilization", in.utilization, risk.utilization_points, 0.01, 1);
  if (rentable) {
    tornado.by_share_of_price("rent_price_change", in.renting.rent_price_change, risk.rent_price_share);
    tornado.by_points("rent_trend_per_year", in.renting.rent_trend_per_year, risk.rent_trend_points, -0.9, 1);
  }
  tornado.by_share_of_price("hardware_price_change", in.owning.hardware_price_change, risk.hardware_price_share);
  tornado.by_points("years", in.accounting.years, risk.years, 1.0 / 12, most_months / 12.0);
  tornado.by_share("resale_share", owning.resale_share, risk.resale_share, 1);
  tornado.by_points("discount_rate", in.accounting.discount_rate, risk.discount_rate_points, 0, 1);
  tornado.by_share("electricity_usd_per_kwh", in.hosting.electricity_usd_per_kwh, risk.electricity_share, 10);
  lines.drivers = tornado.widest_first();
  return lines;
}

}  // namespace flopcast::core
