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
  const LineId inflows = book.once("", "Those, in all", row_total(inflow)),
               outflows = book.once("", "The rest, in all", inflows - row_total(paid));
  const LineId weighted = book.once("", "Each times its month, in all", sum_product(inflow, month));
  const LineId guess =
      book.once("", "First guess at the monthly rate",
                when(both(0.005 < outflows, 0.005 < weighted), power(inflows / outflows, inflows / weighted) - 1, 0),
                Measure::share);
  const LineId found =
      book.once("", "Yearly rate at which the savings are worth nothing",
                yearly_rate_of_return(paid, guess, power(1 + lowest_return, 1 / Formula(12)) - 1), Measure::share);
  return when(known(found), when(lowest_return < found, found, none()), none());
}

Returns compare_with(Ledger& book, const TimelineLines& time, Sourcing rental, const Statement& rent,
                     const Statement& buy, VerdictScope scope) {
  book.begin_section(fmt::format("Buying against {}", phrase_of(rental)));
  const Formula available = known(rent.present_cost);
  const auto result = [&](std::string_view name, const char* label, const Formula& formula, Measure measure) {
    return book.once(cell_name_of(rental, name), label, when(available, formula, none()), measure);
  };
  Returns against;
  const LineId saving = book.monthly("Saving", when(available, rent.net - buy.net, 0));
  against.npv = result("npv_usd", "NPV of buying", rent.present_cost - buy.present_cost, Measure::usd);
  if (scope == VerdictScope::npv) return against;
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
void add_break_even_utilization(Ledger& book, LineId utilization, VerdictLines& verdict) {
  ByRental<AgainstRental>& against = verdict.against;
  std::vector<LineId> npvs;
  npvs.reserve(all_rentals.size() + 1);
  for (const Sourcing rental : all_rentals) npvs.push_back(against[rental].npv);
  npvs.push_back(verdict.against_blended.npv);
  book.begin_section("What if utilization were one higher, for its slope");
  const std::vector<LineId> busier = book.what_if(utilization, utilization + 1, npvs);

  verdict.busier_npvs = {busier[0], busier[1], busier.back()};
  book.begin_section("Break-even utilization");
  for (std::size_t i = 0; i < all_rentals.size(); ++i) {
    const Sourcing rental = all_rentals[i];
    const std::string title(title_of(rental));
    const LineId slope =
        book.once("", title + ": NPV of buying gained from 0% to 100%", when(known(npvs[i]), busier[i] - npvs[i], 0));
    const LineId crossing =
        book.once("", title + ": utilization at which that NPV is zero",
                  when(tie_usd < absolute(slope), utilization - npvs[i] / slope, 0), Measure::share);
    const LineId break_even = against[rental].break_even_utilization =
        book.once(cell_name_of(rental, "break_even_utilization"), title + ": break-even utilization",
                  when(both(0 < crossing, crossing <= 1), crossing, none()), Measure::share);
    // Against a reservation, more use only adds to an owner's energy and stopgap rent.
    against[rental].buying_wins =
        book.choice(cell_name_of(rental, "buying_wins"), title + ": the side of it on which buying wins",
                    when(known(break_even), when(0 < slope, 1, 2), 0), names("none", "above", "below"));
  }
}

// The first option whose cost is the lowest, or the last if none has one. Text compares as greater than any number,
// and NaN as nothing.
Formula first_at_lowest(Ledger& book, std::span<const Sourcing> options, const std::vector<LineId>& costs,
                        LineId lowest) {
  std::vector<LineId> numbers;
  numbers.reserve(options.size());
  for (std::size_t i = 0; i < options.size(); ++i) {
    numbers.push_back(book.once(
        "", fmt::format("{}: its number if it is the lowest, else the last", title_of(options[i])),
        when(costs[i] <= lowest + tie_usd, option_value(options[i]), option_value(options.back())), Measure::count));
  }
  return least_of(numbers);
}

void add_cheapest(Ledger& book, const RentingInputs& terms, const Statements& statements, VerdictLines& verdict) {
  std::vector<LineId> costs;
  for (const Sourcing sourcing : all_sourcings) {
    const LineId cost = statements[sourcing].present_cost;
    const std::optional<LineId> competes = terms.competes(sourcing);
    costs.push_back(book.once("", fmt::format("{}: present cost, if it competes", title_of(sourcing)),
                              competes ? when(*competes, cost, none()) : cost));
  }
  verdict.cheapest_present_cost = book.once("cheapest_present_cost_usd", "Lowest present cost", least_of(costs));
  verdict.cheapest = add_option_line(book, "cheapest", "Cheapest option",
                                     first_at_lowest(book, all_sourcings, costs, verdict.cheapest_present_cost));
}

void add_headlines(Ledger& book, const Statements& statements, VerdictScope scope, VerdictLines& verdict) {
  constexpr std::array rentals = {Sourcing::on_demand, Sourcing::reserved, Sourcing::blended};
  const std::vector costs = {statements[rentals[0]].present_cost, statements[rentals[1]].present_cost,
                             statements[rentals[2]].present_cost};
  const LineId lowest =
      book.once("", "Lowest present cost of renting, but for spot", when(known(costs[0]), least_of(costs), costs[1]));
  const LineId bound = book.once("", "The same, or 0", when(known(lowest), lowest, 0));
  const LineId cheaper = verdict.cheaper_rental = add_option_line(
      book, "cheaper_rental", "The cheapest of on demand, reserved and blended",
      when(known(lowest), first_at_lowest(book, rentals, costs, bound), option_value(Sourcing::reserved)));
  const LineId place =
      book.once("", "Its place among those three",
                when(is_choice(cheaper, rentals[0]), 1, when(is_choice(cheaper, rentals[1]), 2, 3)), Measure::count);
  const auto of_cheaper = [&](const auto& line_of) {
    return choose(place, {line_of(rentals[0]), line_of(rentals[1]), line_of(rentals[2])});
  };
  const auto headline = [&](const char* name, LineId Returns::* result, const char* label, Measure measure) {
    return book.once(name, label, of_cheaper([&](Sourcing rental) { return verdict.returns(rental).*result; }),
                     measure);
  };
  verdict.rent_present_cost = book.once("rent_present_cost_usd", "Its present cost",
                                        of_cheaper([&](Sourcing rental) { return statements[rental].present_cost; }));
  verdict.npv = headline("buy_npv_usd", &Returns::npv, "NPV of buying against it", Measure::usd);
  if (scope == VerdictScope::npv) return;
  verdict.irr = headline("buy_irr", &Returns::irr, "IRR of buying against it", Measure::share);
  verdict.payback_months =
      headline("payback_months", &Returns::payback_months, "Payback against it, months", Measure::number);
  verdict.discounted_payback_months = headline("discounted_payback_months", &Returns::discounted_payback_months,
                                               "Discounted payback against it, months", Measure::number);
  verdict.break_even_utilization = book.once("break_even_utilization", "Break-even utilization against on demand",
                                             verdict.against.on_demand.break_even_utilization, Measure::share);
}

void add_margin(Ledger& book, const Statement& buy, VerdictLines& verdict) {
  const LineId cheapest = verdict.cheapest, renting = verdict.rent_present_cost;
  verdict.owning_wins = book.once(
      "", "Buying or leasing is the cheapest",
      when(is_choice(cheapest, Sourcing::buy), 1, when(is_choice(cheapest, Sourcing::lease), 1, 0)), Measure::count);
  const LineId lowest = verdict.cheapest_present_cost;
  verdict.margin =
      book.once("verdict_margin_usd", "What it saves over that rental, or else over buying",
                when(verdict.owning_wins, when(known(renting), renting - lowest, none()), buy.present_cost - lowest));
}

}  // namespace

const Statement& Statements::operator[](Sourcing sourcing) const {
  if (sourcing == Sourcing::buy) return buy;
  if (sourcing == Sourcing::lease) return lease;
  if (sourcing == Sourcing::blended) return blended;
  return sourcing == Sourcing::hybrid ? hybrid : rentals[sourcing];
}

LineId add_option_line(Ledger& book, std::string_view name, std::string_view label, const Formula& option) {
  return book.choice(name, label, option, names_of(Sourcing{}));
}

VerdictLines add_verdict(Ledger& book, const CommonLines& common, const Statements& statements, VerdictScope scope) {
  VerdictLines verdict;
  for (const Sourcing rental : all_rentals) {
    verdict.against[rental] = {compare_with(book, common.time, rental, statements[rental], statements.buy, scope)};
  }
  verdict.against_blended =
      compare_with(book, common.time, Sourcing::blended, statements.blended, statements.buy, scope);
  if (scope == VerdictScope::returns) add_break_even_utilization(book, common.in.utilization, verdict);
  book.begin_section("Verdict");
  add_cheapest(book, common.in.renting, statements, verdict);
  add_headlines(book, statements, scope, verdict);
  add_margin(book, statements.buy, verdict);
  return verdict;
}

}  // namespace flopcast::core
