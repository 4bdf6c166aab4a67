#include "models/finance/sensitivity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include "models/finance/finance.hpp"

namespace flopcast::core {
namespace {

// The NPV of buying is linear in a rental's price, so a dollar more gives the slope.
LineId add_break_even_price(Ledger& book, Sourcing rental, LineId price, LineId npv) {
  book.begin_section(fmt::format("What if {} cost a dollar more an hour", phrase_of(rental)));
  const LineId dearer = book.what_if(price, price + 1, {npv}).front();
  book.begin_section("Break-even rent");
  const LineId crossing =
      book.once("", fmt::format("{}: price at which the NPV is zero", title_of(rental)),
                when(known(npv), when(npv + 1 < dearer, price - npv / (dearer - npv), 0), 0), Measure::price);
  return book.once(cell_name_of(rental, "break_even_usd_per_gpu_hour"),
                   fmt::format("{}: break-even price", title_of(rental)), when(0 < crossing, crossing, none()),
                   Measure::price);
}

WithoutResale add_verdict_without_resale(Ledger& book, const OwningLines& owning, const VerdictLines& verdict) {
  book.begin_section("What if the hardware fetched nothing");
  const LineId resale = owning.has_pools() ? owning.resale_share : owning.assets.front().resale;
  const std::vector<LineId> without =
      book.what_if(resale, 0, {verdict.cheapest, owning.statement.present_cost, verdict.npv});
  book.begin_section("With no resale value");
  return {add_option_line(book, "cheapest_without_resale", "Cheapest option", without[0]),
          book.once("buy_present_cost_without_resale_usd", "Present cost of buying", without[1]),
          book.once("buy_npv_without_resale_usd", "NPV of buying", without[2])};
}

// With no demand curve, blended is one of the other two.
std::vector<NpvPlane> add_npv_planes(Ledger& book, const InputLines& in, const VerdictLines& verdict) {
  std::vector<Sourcing> rentals = {Sourcing::on_demand, Sourcing::reserved};
  if (!in.fixed.term_curve.empty()) rentals.push_back(Sourcing::blended);
  std::vector<LineId> npvs;
  for (std::size_t i = 0; i < rentals.size(); ++i)
    npvs.insert(npvs.end(), {verdict.returns(rentals[i]).npv, verdict.busier_npvs[i]});
  const LineId change = in.renting.rent_price_change;
  book.begin_section("What if all rents rose by as much again, for the table of rent against utilization");
  const std::vector<LineId> dearer = book.what_if(change, 2 * change + 1, npvs);
  book.begin_section("How the NPV of buying moves with rent and utilization");
  std::vector<NpvPlane> planes;
  for (std::size_t i = 0; i < rentals.size(); ++i) {
    const LineId now = npvs[2 * i], busier = npvs[2 * i + 1];
    const auto slope = [&](const char* label, const Formula& rise) {
      return book.once("", fmt::format("{}: {}", title_of(rentals[i]), label), when(known(now), rise, 0));
    };
    const LineId per_rent = slope("gain from rents that are twice as high", dearer[2 * i] - now);
    planes.push_back({rentals[i], now, per_rent, slope("gain from a utilization that is one higher", busier - now),
                      slope("further gain from both", dearer[2 * i + 1] - busier - per_rent)});
  }
  return planes;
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
  void by_share_of_price(const char* key, LineId change, const Formula& down, const Formula& up) {
    add(key, change, (1 + change) * (1 - down) - 1, (1 + change) * (1 + up) - 1);
  }

  // The range of contracts counts where it is the wider.
  void by_rents(const RentingInputs& terms, LineId share) {
    const LineId price = terms.usd_per_gpu_hour.reserved;
    const auto stray = [&](const char* label, LineId end, const Formula& by) {
      const LineId given = book_.once("", "The range of contracts has this end",
                                      when(both(known(end), known(price)), 1, 0), Measure::count, Role::range);
      return book_.once("", label, when(given, greatest({share, by}), share), Measure::share, Role::range);
    };
    const LineId down = stray("How far rents may be lower", terms.reserved_low, 1 - terms.reserved_low / price);
    by_share_of_price("rent_price_change", terms.rent_price_change, down,
                      stray("How far rents may be higher", terms.reserved_high, terms.reserved_high / price - 1));
  }

  void by_lead_time(const OwningInputs& terms, LineId months) {
    const LineId delivery = terms.delivery_months;
    add("delivery_months", delivery, greatest({0, delivery - months}),
        greatest({delivery + months, terms.usual_lead_time_months - terms.bring_up_months}));
  }

  const std::vector<Driver>& widest_first() const { return drivers_; }

 private:
  void add(const char* key, LineId input, const Formula& low, const Formula& high) {
    const std::string label = book_.line(input).label;
    const auto end = [&](const char* side, const Formula& formula) {
      const LineId value =
          book_.once("", fmt::format("{}: {}", label, side), formula, book_.line(input).measure, Role::range);
      return std::pair(value, result_with(book_, input, book_.value(value), result_));
    };
    const auto [low_value, at_low] = end("low", low);
    const auto [high_value, at_high] = end("high", high);
    const Driver driver{key, input, low_value, high_value, at_low, at_high};
    const auto narrower = [&](const Driver& other) { return swing(other) < swing(driver); };
    drivers_.insert(std::ranges::find_if(drivers_, narrower), driver);
  }

  static double swing(const Driver& driver) {
    return std::abs((driver.result_at_high - driver.result_at_low) / units::usd);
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
  lines.planes = add_npv_planes(book, in, verdict);
  const auto in_case = [&](FinanceCase chosen) {
    return result_with(book, in.accounting.finance_case, static_cast<double>(index_of(chosen)), lines.tornado_result);
  };
  lines.low_case = in_case(FinanceCase::low);
  lines.base_case = in_case(FinanceCase::base);
  lines.high_case = in_case(FinanceCase::high);

  book.begin_section("The tornado's ranges");
  Tornado tornado(book, lines.tornado_result);
  tornado.by_points("utilization", in.utilization, risk.utilization_points, 0.01, 1);
  if (rentable) {
    tornado.by_rents(in.renting, risk.rent_price_share);
    if (!std::ranges::all_of(owning.assets, &Asset::owned)) tornado.by_lead_time(in.owning, risk.delivery_months);
    tornado.by_points("rent_trend_per_year", in.renting.rent_trend_per_year, risk.rent_trend_points, -0.9, 1);
  }
  tornado.by_share_of_price("hardware_price_change", in.owning.hardware_price_change, risk.hardware_price_share,
                            risk.hardware_price_share);
  tornado.by_points("years", in.accounting.years, risk.years, 1.0 / 12, most_months / 12.0);
  tornado.by_share("resale_share", owning.resale_share, risk.resale_share, 1);
  tornado.by_points("discount_rate", in.accounting.discount_rate, risk.discount_rate_points, 0, 1);
  tornado.by_share("electricity_usd_per_kwh", in.hosting.electricity_usd_per_kwh, risk.electricity_share, 10);
  lines.drivers = tornado.widest_first();
  return lines;
}

Usd result_with(const Ledger& book, LineId input, double value, LineId result) {
  Trial trial(book, {input}, {result}, most_months);
  trial.set(input, value);
  trial.run();
  return trial.value(result) * units::usd;
}

}  // namespace flopcast::core
