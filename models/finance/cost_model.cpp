#include "models/finance/cost_model.hpp"

#include <fmt/core.h>

#include <numeric>

#include "models/finance/cost_stages.hpp"

namespace flopcast::core {

std::string_view title_of(Sourcing sourcing) {
  return names("Buy", "Lease", "On demand", "Reserved", "Spot", "Hybrid")[index_of(sourcing)];
}

std::string_view phrase_of(Sourcing sourcing) {
  return names("buying", "leasing", "renting on demand", "reserving", "renting on spot",
               "owning a share")[index_of(sourcing)];
}

std::string_view title_of(CostGroup group) {
  return names("Equipment", "Colocation or facility", "Energy", "Support, spares, software", "Staff",
               "Rent and its support", "Cloud storage, egress", "Resale", "Tax")[index_of(group)];
}

std::string key_of(Sourcing sourcing, std::string_view result) {
  return std::string(name_of(sourcing)).append("_").append(result);
}

LineId keyed_row(Ledger& book, std::string key, std::string label, Formula formula, Measure measure) {
  return book.add({std::move(key), std::move(label), measure, Period::monthly, Role::calculation, std::move(formula)});
}

std::vector<LineId> numbered(const Ledger& book, std::string_view key) {
  std::vector<LineId> lines;
  for (std::string next; book.has(next = fmt::format("{}_{}", key, lines.size() + 1));) lines.push_back(book[next]);
  return lines;
}

Formula with_growth(const Ledger& book, const Formula& mean) {
  return book.has("home_use") ? mean * book["home_use"] : mean;
}
Formula home_share(const Ledger& book) { return with_growth(book, book["utilization"]); }
Formula cloud_share(const Ledger& book) {
  return book.has("cloud_use") ? book["burst_share"] * book["cloud_use"] : Formula(book["burst_share"]);
}

void add_timeline(Ledger& book) {
  book.begin_section("Timeline");
  Row counter(most_columns);
  std::iota(counter.begin(), counter.end(), 0);
  const LineId month = book.give({"month", "Month", Measure::count, Period::monthly}, counter);
  const LineId last = book.once("horizon_months", "Months in the horizon",
                                least({most_months, greatest({1, nearest(book["years"] * 12)})}), Measure::count);
  const LineId active =
      keyed_row(book, "active", "In the horizon", when(both(0 < month, month <= last), 1, 0), Measure::count);
  keyed_row(book, "first", "The purchase date", when(equals(month, 0), 1, 0), Measure::count);
  keyed_row(book, "last", "The last month", when(equals(month, last), 1, 0), Measure::count);
  const LineId year = book.monthly("Year", round_up(month / 12), Measure::count);
  const LineId paid = keyed_row(book, "month_paid", "Month in which the cash counts as paid",
                                when(is_choice(book["cash_flow_timing"], CashFlowTiming::year_end),
                                     least({year * 12, greatest({last, month})}), month),
                                Measure::count);
  keyed_row(book, "discount", "Discount factor", power(1 + book["discount_rate"], -paid / 12), Measure::factor);
  keyed_row(book, "cost_index", "Index of running costs", active * power(1 + book["escalation_per_year"], year - 1),
            Measure::factor);
  keyed_row(book, "rent_index", "Index of rental prices",
            active * power(1 + book["rent_trend_per_year"], (month - 1) / 12), Measure::factor);

  book.begin_section("The work, the same for every option");
  const LineId capacity = book.once("gpu_hours_per_month", "Owned GPU-hours a month",
                                    book["gpus"] * book["hours_per_month"], Measure::count);
  book.once("demand_share", "GPU-hours used, here and in the cloud, over those owned",
            book["utilization"] + book["burst_share"], Measure::share);
  for (const auto& [key, label] :
       {std::pair{"home_use", "Use of the cluster, over its mean"}, {"cloud_use", "Use beyond it, over its mean"}}) {
    const std::vector<LineId> years = numbered(book, std::string(key) + "_year");
    if (years.empty()) continue;
    const Formula listed = least({static_cast<double>(years.size()), greatest({1, year})});
    keyed_row(book, key, label, choose(listed, {years.begin(), years.end()}), Measure::factor);
  }
  const LineId used = keyed_row(book, "used_share", "GPU-hours used this month, over those owned",
                                active * (home_share(book) + cloud_share(book)), Measure::share);
  const LineId hours = book.monthly("Allocated GPU-hours", capacity * used, Measure::count);
  book.once("allocated_gpu_hours", "Allocated GPU-hours", row_total(hours), Measure::count);
  book.once("present_gpu_hours", "Allocated GPU-hours, discounted", sum_product(hours, book["discount"]),
            Measure::count);
  book.once("effective_tax_rate", "Tax saved on a dollar of cost", when(book["taxable_profit"], book["tax_rate"], 0),
            Measure::share);
  book.once("staff_usd_per_month", "An owner's staff, a month",
            when(known(book["staff"]), book["staff"], book["gpus"] / book["gpus_per_engineer"]) *
                book["staff_usd_per_year"] / 12);
}

void add_statement(CostModel& model, Sourcing sourcing, const GroupFlows& flows,
                   const std::optional<Formula>& available, const std::optional<Formula>& present_cost) {
  Ledger& book = model.ledger;
  book.begin_section(std::string(title_of(sourcing)));
  Statement& statement = model.statement(sourcing);
  const auto result = [&](std::string_view key, std::string_view label, const Formula& formula, Measure measure) {
    return book.once(key_of(sourcing, key), std::string(label), available ? when(*available, formula, none()) : formula,
                     measure);
  };
  std::vector<LineId> rows;
  for (const auto& [group, flow] : flows) {
    rows.push_back(book.monthly(std::string(title_of(group)), flow));
    statement.groups[index_of(group)] = rows.back();
    result(std::string(name_of(group)) + "_usd", title_of(group), row_total(rows.back()), Measure::usd);
  }
  statement.net = book.add({"", "Net cost", Measure::usd, Period::monthly, Role::total,
                            available ? when(*available, sum_of(rows), 0) : sum_of(rows)});
  statement.cumulative = book.monthly("Cumulative cost", running_total(statement.net));

  const LineId total = result("total_usd", "Total cost", row_total(statement.net), Measure::usd);
  const Formula discounted = sum_product(statement.net, book["discount"]);
  const LineId present = result("present_cost_usd", "Present cost", present_cost.value_or(discounted), Measure::usd);
  const auto per = [](const Formula& cost, LineId units) { return when(0 < units, cost / units, none()); };
  const LineId hours = book["allocated_gpu_hours"];
  // Not usd_per_gpu_hour, which is the name of a rental's price.
  result("cost_usd_per_gpu_hour", "Total cost of an allocated GPU-hour", per(total, hours), Measure::price);
  result("levelized_usd_per_gpu_hour", "Present cost of a discounted GPU-hour", per(present, book["present_gpu_hours"]),
         Measure::price);
  if (!book.has("run_gpu_hours")) return;
  const Formula run = total * book["run_gpu_hours"];
  result("run_usd", "The training run", per(run, hours), Measure::usd);
  result("usd_per_billion_tokens", "A billion tokens", per(run / book["run_tokens"] * 1e9, hours), Measure::price);
}

CostModel build_cost_model(const Finance& finance, const CostBasis& basis) {
  CostModel model;
  add_inputs(model, finance, basis);
  add_timeline(model.ledger);
  add_renting(model);
  add_owning(model);
  add_hybrid(model);
  add_comparison(model);
  return model;
}

void add_analysis(CostModel& model) {
  add_sensitivity(model);
  add_budget(model);
  add_checks(model);
}

}  // namespace flopcast::core
