#include "models/finance/verdict.hpp"

#include <fmt/core.h>

namespace flopcast::core {
namespace {

// Present costs within this many dollars are a tie, which the earlier option wins.
constexpr double tie_usd = 0.005;
// A yearly return below this means only that nearly all is lost, and spreadsheets cannot find it.
constexpr double lowest_return = -0.8;

// The last time that a cumulative saving rises through zero, if it then stays there.
Formula payback(Ledger& book, LineId month, LineId saving, std::string_view kind) {
  const LineId so_far = book.monthly(fmt::format("{}, cumulative", kind), running_total(saving));
  const Formula before = previous(so_far);
  const LineId crossing =
      book.monthly(fmt::format("{}: month in which it reaches zero", kind),
                   when(both(before < 0, 0 <= so_far), month - so_far / (so_far - before), 0), Measure::number);
  return when(0 <= row_total(saving), row_max(crossing), none());
}

// A spreadsheet's search for the IRR converges from below. The return over the inflows' mean time lies just below it,
// unless late outflows make it a loss.
Formula rate_of_return(Ledger& book, LineId month, LineId paid) {
  const LineId inflow = book.monthly("That saving, where it is positive", greatest({0, paid}));
  const Formula inflows = row_total(inflow);
  const Formula guess = power(inflows / (inflows - row_total(paid)), inflows / sum_product(inflow, month)) - 1;
  const LineId found =
      book.once("", "Yearly rate at which the savings are worth nothing",
                yearly_rate_of_return(paid, guess, power(1 + lowest_return, 1 / Formula(12)) - 1), Measure::share);
  return when(known(found), when(lowest_return < found, found, none()), none());
}

AgainstRental compare_with(Ledger& book, const TimelineLines& time, Sourcing rental, const Statement& rent,
                           const Statement& buy) {
  book.begin_section(fmt::format("Buying against {}", phrase_of(rental)));
  const Formula available = known(rent.present_cost);
  const auto result = [&](std::string_view name, const char* label, const Formula& formula, Measure measure) {
    return book.once(cell_name_of(rental, name), label, when(available, formula, none()), measure);
  };
  AgainstRental against;
  const LineId saving = book.monthly("Saving", when(available, rent.net - buy.net, 0));
  against.npv = result("npv_usd", "NPV of buying", rent.present_cost - buy.present_cost, Measure::usd);
  against.payback_months =
      result("payback_months", "Payback, months", payback(book, time.month, saving, "Saving"), Measure::number);
  const LineId discounted = book.monthly("Discounted saving", saving * time.discount);
  against.discounted_payback_months =
      result("discounted_payback_months", "Discounted payback, months",
             payback(book, time.month, discounted, "Discounted saving"), Measure::number);
  against.saving_paid =
      book.monthly("Saving, in the month in which it counts as paid", sum_where(time.month_paid, time.month, saving));
  against.irr = result("irr", "IRR of buying", rate_of_return(book, time.month, against.saving_paid), Measure::share);
  return against;
}

// Every cost is linear in utilization, so two points give the crossing.
void add_break_even_utilization(Ledger& book, LineId utilization, ByRental<AgainstRental>& against) {
  std::vector<LineId> npvs;
  npvs.reserve(all_rentals.size());
  for (const Sourcing rental : all_rentals) npvs.push_back(against[rental].npv);
  book.begin_section("What if utilization were one higher, for its slope");
  const std::vector<LineId> busier = book.what_if(utilization, utilization + 1, npvs);

  book.begin_section("Break-even utilization");
  for (std::size_t i = 0; i < all_rentals.size(); ++i) {
    const Sourcing rental = all_rentals[i];
    const std::string title(title_of(rental));
    const LineId slope =
        book.once("", title + ": NPV of buying gained from 0% to 100%", when(known(npvs[i]), busier[i] - npvs[i], 0));
    const Formula crossing = utilization - npvs[i] / slope;
    const LineId break_even = against[rental].break_even_utilization =
        book.once(cell_name_of(rental, "break_even_utilization"), title + ": break-even utilization",
                  when(tie_usd < absolute(slope), when(both(0 < crossing, crossing <= 1), crossing, none()), none()),
                  Measure::share);
    // Against a reservation, more use only adds to an owner's energy and stopgap rent.
    against[rental].buying_wins =
        book.choice(cell_name_of(rental, "buying_wins"), title + ": the side of it on which buying wins",
                    when(known(break_even), when(0 < slope, 1, 2), 0), names("none", "above", "below"));
  }
}

void add_cheapest(Ledger& book, const RentingInputs& terms, const Statements& statements, VerdictLines& verdict) {
  std::vector<LineId> costs;
  for (const Sourcing sourcing : all_sourcings) {
    const LineId cost = statements[sourcing].present_cost;
    const std::optional<LineId> competes = terms.competes(sourcing);
    costs.push_back(competes ? book.once("", fmt::format("{}: present cost, if it competes", title_of(sourcing)),
                                         when(*competes, cost, none()))
                             : cost);
  }
  verdict.cheapest_present_cost = book.once("cheapest_present_cost_usd", "Lowest present cost", least_of(costs));
  // Text compares as greater than any number, and NaN as nothing, so "none" is never chosen.
  Formula cheapest = option_value(all_sourcings.back());
  for (std::size_t i = costs.size() - 1; i-- > 0;) {
    cheapest = when(costs[i] <= verdict.cheapest_present_cost + tie_usd, option_value(all_sourcings[i]), cheapest);
  }
  verdict.cheapest = add_option_line(book, "cheapest", "Cheapest option", cheapest);
}

void add_headlines(Ledger& book, const ByRental<Statement>& rentals, VerdictLines& verdict) {
  const LineId on_demand = rentals.on_demand.present_cost, reserved = rentals.reserved.present_cost;
  verdict.cheaper_rental = add_option_line(
      book, "cheaper_rental", "The cheaper of on demand and reserved",
      when(known(on_demand),
           when(reserved < on_demand, option_value(Sourcing::reserved), option_value(Sourcing::on_demand)),
           option_value(Sourcing::reserved)));
  const Formula reserves = is_choice(verdict.cheaper_rental, Sourcing::reserved);
  const ByRental<AgainstRental>& against = verdict.against;
  const auto headline = [&](const char* name, LineId AgainstRental::* result, const char* label, Measure measure) {
    return book.once(name, label, when(reserves, against.reserved.*result, against.on_demand.*result), measure);
  };
  verdict.rent_present_cost =
      book.once("rent_present_cost_usd", "Its present cost", when(reserves, reserved, on_demand));
  verdict.npv = headline("buy_npv_usd", &AgainstRental::npv, "NPV of buying against it", Measure::usd);
  verdict.irr = headline("buy_irr", &AgainstRental::irr, "IRR of buying against it", Measure::share);
  verdict.payback_months =
      headline("payback_months", &AgainstRental::payback_months, "Payback against it, months", Measure::number);
  verdict.discounted_payback_months = headline("discounted_payback_months", &AgainstRental::discounted_payback_months,
                                               "Discounted payback against it, months", Measure::number);
  verdict.break_even_utilization = book.once("break_even_utilization", "Break-even utilization against on demand",
                                             against.on_demand.break_even_utilization, Measure::share);
}

}  // namespace

const Statement& Statements::operator[](Sourcing sourcing) const {
  if (sourcing == Sourcing::buy) return buy;
  if (sourcing == Sourcing::lease) return lease;
  return sourcing == Sourcing::hybrid ? hybrid : rentals[sourcing];
}

LineId add_option_line(Ledger& book, std::string_view name, std::string_view label, const Formula& option) {
  return book.choice(name, label, option, names_of(Sourcing{}));
}

VerdictLines add_verdict(Ledger& book, const CommonLines& common, const Statements& statements) {
  VerdictLines verdict;
  for (const Sourcing rental : all_rentals) {
    verdict.against[rental] = compare_with(book, common.time, rental, statements[rental], statements.buy);
  }
  add_break_even_utilization(book, common.in.utilization, verdict.against);
  book.begin_section("Verdict");
  add_cheapest(book, common.in.renting, statements, verdict);
  add_headlines(book, statements.rentals, verdict);
  return verdict;
}

}  // namespace flopcast::core
