#include <fmt/core.h>

#include "models/finance/cost_stages.hpp"

namespace flopcast::core {
namespace {

// Present costs within this many dollars are a tie, which the earlier option wins.
constexpr double tie_usd = 0.005;
// A yearly return below this means only that nearly all is lost, and spreadsheets cannot find it.
constexpr double lowest_return = -0.8;

LineId present_cost(const Ledger& book, Sourcing sourcing) { return book[key_of(sourcing, "present_cost_usd")]; }

// The last time that a cumulative saving rises through zero, if it then stays there.
Formula payback(Ledger& book, LineId saving, std::string_view kind) {
  const LineId so_far = book.monthly(fmt::format("{}, cumulative", kind), running_total(saving));
  const Formula before = previous(so_far);
  const LineId crossing =
      book.monthly(fmt::format("{}: month in which it reaches zero", kind),
                   when(both(before < 0, 0 <= so_far), book["month"] - so_far / (so_far - before), 0), Measure::number);
  return when(0 <= row_total(saving), row_max(crossing), none());
}

// A spreadsheet's search for the IRR converges from below. The return over the inflows' mean time lies just below it,
// unless late outflows make it a loss.
Formula rate_of_return(Ledger& book, Sourcing rental, LineId saving) {
  const LineId paid = keyed_row(book, key_of(rental, "saving_paid"), "Saving, in the month in which it counts as paid",
                                sum_where(book["month_paid"], book["month"], saving));
  const LineId inflow = book.monthly("That saving, where it is positive", greatest({0, paid}));
  const Formula inflows = row_total(inflow);
  const Formula guess = power(inflows / (inflows - row_total(paid)), inflows / sum_product(inflow, book["month"])) - 1;
  const LineId found =
      book.once("", "Yearly rate at which the savings are worth nothing",
                yearly_rate_of_return(paid, guess, power(1 + lowest_return, 1 / Formula(12)) - 1), Measure::share);
  return when(known(found), when(lowest_return < found, found, none()), none());
}

void compare_with(CostModel& model, Sourcing rental) {
  Ledger& book = model.ledger;
  book.begin_section(fmt::format("Buying against {}", phrase_of(rental)));
  const Formula available = known(present_cost(book, rental));
  const auto result = [&](std::string_view key, const char* label, const Formula& formula, Measure measure) {
    book.once(key_of(rental, key), label, when(available, formula, none()), measure);
  };
  const LineId saving = keyed_row(book, key_of(rental, "saving"), "Saving",
                                  when(available, model.statement(rental).net - model.statement(Sourcing::buy).net, 0));
  result("npv_usd", "NPV of buying", present_cost(book, rental) - present_cost(book, Sourcing::buy), Measure::usd);
  result("payback_months", "Payback, months", payback(book, saving, "Saving"), Measure::number);
  const LineId discounted = book.monthly("Discounted saving", saving * book["discount"]);
  result("discounted_payback_months", "Discounted payback, months", payback(book, discounted, "Discounted saving"),
         Measure::number);
  result("irr", "IRR of buying", rate_of_return(book, rental, saving), Measure::share);
}

// Every cost is linear in utilization, so two points give the crossing.
void add_break_even_utilization(Ledger& book) {
  const LineId utilization = book["utilization"];
  std::vector<LineId> npvs;
  npvs.reserve(all_rentals.size());
  for (const Sourcing rental : all_rentals) npvs.push_back(book[key_of(rental, "npv_usd")]);
  book.begin_section("What if utilization were one higher, for its slope");
  const std::vector<LineId> busier = book.what_if(utilization, utilization + 1, npvs);

  book.begin_section("Break-even utilization");
  for (std::size_t i = 0; i < all_rentals.size(); ++i) {
    const std::string title(title_of(all_rentals[i]));
    const LineId slope =
        book.once("", title + ": NPV of buying gained from 0% to 100%", when(known(npvs[i]), busier[i] - npvs[i], 0));
    const Formula crossing = utilization - npvs[i] / slope;
    const LineId break_even =
        book.once(key_of(all_rentals[i], "break_even_utilization"), title + ": break-even utilization",
                  when(tie_usd < absolute(slope), when(both(0 < crossing, crossing <= 1), crossing, none()), none()),
                  Measure::share);
    // Against a reservation, more use only adds to an owner's energy and stopgap rent.
    book.add({key_of(all_rentals[i], "buying_wins"),
              title + ": the side of it on which buying wins",
              Measure::choice,
              Period::once,
              Role::calculation,
              when(known(break_even), when(0 < slope, 1, 2), 0),
              {"none", "above", "below"}});
  }
}

void add_choice(Ledger& book, const char* key, const char* label, Formula formula) {
  const auto names = names_of(Sourcing{});
  book.add({key, label, Measure::choice, Period::once, Role::calculation, std::move(formula),
            std::vector<std::string>(names.begin(), names.end())});
}

void add_cheapest(Ledger& book) {
  const auto on_request = [&](Sourcing sourcing) {
    return book.once("", fmt::format("{}: present cost, if it competes", title_of(sourcing)),
                     when(book[key_of(sourcing, "competes")], present_cost(book, sourcing), none()));
  };
  const std::vector<LineId> costs = {present_cost(book, Sourcing::buy),
                                     present_cost(book, Sourcing::lease),
                                     present_cost(book, Sourcing::on_demand),
                                     present_cost(book, Sourcing::reserved),
                                     on_request(Sourcing::spot),
                                     on_request(Sourcing::hybrid)};
  const LineId lowest =
      book.once("cheapest_present_cost_usd", "Lowest present cost", least({costs.begin(), costs.end()}));
  // Text compares as greater than any number, and NaN as nothing, so "none" is never chosen.
  Formula cheapest = static_cast<double>(costs.size() - 1);
  for (std::size_t i = costs.size() - 1; i-- > 0;) {
    cheapest = when(costs[i] <= lowest + tie_usd, static_cast<double>(i), cheapest);
  }
  add_choice(book, "cheapest", "Cheapest option", cheapest);
}

void add_headlines(Ledger& book) {
  const LineId on_demand = present_cost(book, Sourcing::on_demand), reserved = present_cost(book, Sourcing::reserved);
  const auto index = [](Sourcing sourcing) { return static_cast<double>(sourcing); };
  add_choice(book, "cheaper_rental", "The cheaper of on demand and reserved",
             when(known(on_demand), when(reserved < on_demand, index(Sourcing::reserved), index(Sourcing::on_demand)),
                  index(Sourcing::reserved)));
  const auto headline = [&](const char* key, const char* result, const char* label, Measure measure) {
    book.once(key, label,
              when(is_choice(book["cheaper_rental"], Sourcing::reserved), book[key_of(Sourcing::reserved, result)],
                   book[key_of(Sourcing::on_demand, result)]),
              measure);
  };
  headline("rent_present_cost_usd", "present_cost_usd", "Its present cost", Measure::usd);
  headline("buy_npv_usd", "npv_usd", "NPV of buying against it", Measure::usd);
  headline("buy_irr", "irr", "IRR of buying against it", Measure::share);
  headline("payback_months", "payback_months", "Payback against it, months", Measure::number);
  headline("discounted_payback_months", "discounted_payback_months", "Discounted payback against it, months",
           Measure::number);
  book.once("break_even_utilization", "Break-even utilization against on demand",
            book["on_demand_break_even_utilization"], Measure::share);
}

}  // namespace

void add_comparison(CostModel& model) {
  for (const Sourcing rental : all_rentals) compare_with(model, rental);
  add_break_even_utilization(model.ledger);
  model.ledger.begin_section("Verdict");
  add_cheapest(model.ledger);
  add_headlines(model.ledger);
}

}  // namespace flopcast::core
