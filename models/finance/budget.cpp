#include <numeric>

#include "models/finance/cost_stages.hpp"

namespace flopcast::core {

void add_budget(CostModel& model) {
  Ledger& book = model.ledger;
  book.begin_section("Budget: workings");
  const LineId first = book["first"], last = book["last"];
  const LineId year_of_month = book.monthly(
      "Fiscal year", round_up((greatest({1, book["month"]}) + book["first_fiscal_month"] - 1) / 12), Measure::count);
  keyed_row(book, "month_charted", "Month, held at the horizon for the chart",
            least({book["month"], book["horizon_months"]}), Measure::count);
  const LineId capex = book.monthly("Capex", first * book["capex_usd"]);
  const LineId proceeds =
      book.monthly("Resale, and the facility's book value", -last * (book["resale_usd"] + book["facility_left_usd"]));
  const LineId depreciation =
      book.monthly("Book depreciation", book["book_depreciation"] + book["facility_depreciation"]);
  const LineId loss = book.monthly(
      "Loss on the sale", last * (book["equipment_usd"] - row_total(book["book_depreciation"]) - book["resale_usd"]));

  Row counter(most_fiscal_years);
  std::iota(counter.begin(), counter.end(), 1);
  const LineId year = book.give({"fiscal_year", "Fiscal year", Measure::count, Period::yearly}, counter);
  const auto yearly = [&](std::string key, std::string_view label, const Formula& formula, Role role) {
    return book.add({std::move(key), std::string(label), Measure::usd, Period::yearly, role, formula});
  };
  const auto by_year = [&](std::string_view label, LineId monthly) {
    return yearly("", label, sum_where(year_of_month, year, monthly), Role::calculation);
  };

  book.begin_section("Buy: cash");
  const Statement& buy = model.statement(Sourcing::buy);
  yearly(
      "budget_cash", "Net cash out",
      sum_of({by_year("Capex", capex), by_year("Running costs", book["running_costs"]),
              by_year("Resale, and the facility's book value", proceeds), by_year("Tax", *buy.group(CostGroup::tax))}),
      Role::total);

  book.begin_section("Buy: effect on profit");
  const LineId expense = yearly(
      "", "Expense before tax",
      sum_of({by_year("Running costs", book["running_costs"]), by_year("Depreciation, straight-line", depreciation),
              by_year("Loss on the sale, or a gain", loss)}),
      Role::total);
  yearly("budget_expense", "Expense after tax", expense * (1 - book["effective_tax_rate"]), Role::total);

  book.begin_section("Net cash out under each option; 0 where no price is known");
  for (const Sourcing sourcing : all_sourcings) by_year(title_of(sourcing), model.statement(sourcing).net);
}

void add_checks(CostModel& model) {
  constexpr double tolerance = 1e-7;
  Ledger& book = model.ledger;
  book.begin_section("The inputs and the model");
  const auto check = [&](const char* label, const Formula& holds) {
    book.add({"", label, Measure::flag, Period::once, Role::check, when(holds, 1, 0)});
  };
  const auto agree = [](const Formula& a, const Formula& b) {
    return absolute(a - b) <= tolerance * (1 + absolute(b));
  };
  const LineId total = book["buy_total_usd"], years = book["years"], utilization = book["utilization"];
  const LineId break_even = book["break_even_utilization"], npv = book["buy_npv_usd"];

  check("The horizon is between one month and seven years", both(0.08 <= years, years <= most_months / 12.0));
  check("Utilization is above 0% and at most 100%", both(0 < utilization, utilization <= 1));
  if (book.has("home_use"))
    check("The busiest year's utilization is at most 100%", utilization * row_max(book["home_use"]) <= 1 + tolerance);
  check("The budget's cash adds up to the total cost of buying", agree(row_total(book["budget_cash"]), total));
  check("The effect on profit adds up to it too", agree(row_total(book["budget_expense"]), total));
  check("The lease's payments leave just its buy-out to pay",
        when(book["lease_months"] <= book["horizon_months"],
             agree(book["lease_buyout_usd"] + book["equipment_usd"],
                   (1 + book["lease_buyout_share"]) * book["equipment_usd"]),
             1));
  check("Two ways to the break-even utilization agree",
        when(known(break_even), agree(break_even, book["hybrid_threshold"]), 1));
  check("Buying pays back, discounted, just when its NPV is not negative",
        when(known(npv), equals(0 <= npv, known(book["discounted_payback_months"])), 1));
  check(
      "Any wait for the cluster, and any work beyond it, has a rental price",
      when(0 < book["delivery_months"] + book["bring_up_months"] + book["burst_share"], 0 < book["stopgap_price"], 1));
}

}  // namespace flopcast::core
