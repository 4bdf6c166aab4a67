#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "models/finance/cost_stages.hpp"

namespace flopcast::core {
namespace {

// The NPV of buying is linear in a rental's price, so a dollar more gives the slope.
void add_break_even_rent(Ledger& book, Sourcing rental) {
  const LineId price = book[key_of(rental, "price_paid")], npv = book[key_of(rental, "npv_usd")];
  book.begin_section(fmt::format("What if {} cost a dollar more an hour", phrase_of(rental)));
  const LineId dearer = book.what_if(price, price + 1, {npv}).front();
  book.begin_section("Break-even rent");
  const Formula crossing = price - npv / (dearer - npv);
  book.once(key_of(rental, "break_even_usd_per_gpu_hour"), fmt::format("{}: break-even price", title_of(rental)),
            when(known(npv), when(npv < dearer, when(0 < crossing, crossing, none()), none()), none()), Measure::price);
}

void add_verdict_without_resale(Ledger& book) {
  const std::vector<LineId> results = {book["cheapest"], book["buy_present_cost_usd"], book["buy_npv_usd"]};
  book.begin_section("What if the hardware fetched nothing");
  const std::vector<LineId> without = book.what_if(book["resale_usd"], 0, results);
  book.begin_section("With no resale value");
  // A choice is a word in a spreadsheet, so it is passed on by name.
  Formula cheapest = 0;
  for (const Sourcing sourcing : all_sourcings) {
    if (sourcing != Sourcing::buy)
      cheapest = when(is_choice(without[0], sourcing), static_cast<double>(sourcing), cheapest);
  }
  book.add({"cheapest_without_resale", "Cheapest option", Measure::choice, Period::once, Role::calculation, cheapest,
            book.line(results[0]).choices});
  book.once("buy_present_cost_without_resale_usd", "Present cost of buying", without[1]);
  book.once("buy_npv_without_resale_usd", "NPV of buying", without[2]);
}

class Tornado {
 public:
  explicit Tornado(CostModel& model) : model_(model), book_(model.ledger) {}

  void by_points(const char* key, const char* range, double floor, double ceiling) {
    const LineId input = book_[key], points = book_[range];
    add(input, greatest({least({floor, input}), input - points}), least({ceiling, input + points}));
  }
  void by_share(const char* key, const char* range, double ceiling) {
    const LineId input = book_[key], share = book_[range];
    add(input, input * (1 - share), least({ceiling, input * (1 + share)}));
  }
  void by_share_of_price(const char* change_key, const char* range) {
    const LineId change = book_[change_key], share = book_[range];
    add(change, (1 + change) * (1 - share) - 1, (1 + change) * (1 + share) - 1);
  }

 private:
  void add(LineId input, const Formula& low, const Formula& high) {
    const Line varied = book_.line(input);
    const auto end = [&](const char* side, const Formula& formula) {
      book_.begin_section(fmt::format("Tornado: {}, {}", varied.label, side));
      const LineId value = book_.add({"", varied.label, varied.measure, Period::once, Role::range, formula});
      return std::pair(value, book_.what_if(input, value, {*model_.tornado_result}).front());
    };
    const auto [low_value, at_low] = end("low", low);
    const auto [high_value, at_high] = end("high", high);
    model_.drivers.push_back(
        {varied.key.substr(0, varied.key.rfind("_used")), input, low_value, high_value, at_low, at_high});
  }

  CostModel& model_;
  Ledger& book_;
};

void add_tornado(CostModel& model) {
  const Ledger& book = model.ledger;
  const bool rentable = book.figure("buy_npv_usd").has_value();
  model.tornado_result = book[rentable ? "buy_npv_usd" : "buy_present_cost_usd"];
  Tornado tornado(model);
  tornado.by_points("utilization", "risk_utilization_points", 0.01, 1);
  if (rentable) {
    tornado.by_share_of_price("rent_price_change", "risk_rent_price_share");
    tornado.by_points("rent_trend_per_year", "risk_rent_trend_points", -0.9, 1);
  }
  tornado.by_share_of_price("hardware_price_change", "risk_hardware_price_share");
  tornado.by_points("years", "risk_years", 1.0 / 12, most_months / 12.0);
  tornado.by_share("resale_share_used", "risk_resale_share", 1);
  tornado.by_points("discount_rate", "risk_discount_rate_points", 0, 1);
  tornado.by_share("electricity_usd_per_kwh", "risk_electricity_share", 10);
  std::ranges::stable_sort(model.drivers, std::greater{}, [&book](const Driver& driver) {
    return std::abs(book.value(driver.result_at_high) - book.value(driver.result_at_low));
  });
}

}  // namespace

void add_sensitivity(CostModel& model) {
  for (const Sourcing rental : all_rentals) add_break_even_rent(model.ledger, rental);
  add_verdict_without_resale(model.ledger);
  add_tornado(model);
}

}  // namespace flopcast::core
