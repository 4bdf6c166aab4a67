#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/present/report/cost_views.hpp"
#include "engine/present/report/report_sections.hpp"
#include "engine/study/report.hpp"
#include "models/base/format.hpp"
#include "models/ledger/time_value.hpp"
#include "models/scenario/scenario.hpp"

namespace flopcast::core {
namespace {

constexpr std::size_t drivers_in_text = 3;

std::string shown(const Ledger& book, Sourcing sourcing, std::string_view result) {
  return readable(book, book[key_of(sourcing, result)]);
}

Table options_table(const Ledger& book) {
  Table table{"The same work, six ways", {{"Option", false}, {"Present cost"}, {"Total"}, {"A GPU-hour"}}};
  const bool trains = book.has("buy_run_usd");
  if (trains) table.columns.insert(table.columns.end(), {{"The run"}, {"1B tokens"}});
  for (const Sourcing sourcing : all_sourcings) {
    auto& row = table.rows.emplace_back(std::vector{std::string(title_of(sourcing))});
    if (book.figure(key_of(sourcing, "competes")) == 0) row.front() += " (not ranked)";
    for (const char* result :
         {"present_cost_usd", "total_usd", "cost_usd_per_gpu_hour", "run_usd", "usd_per_billion_tokens"}) {
      if (row.size() < table.columns.size()) row.push_back(shown(book, sourcing, result));
    }
  }
  return table;
}

Paragraph notes_on_options(const Ledger& book) {
  std::vector<std::string> notes = {
      fmt::format("At {} utilization, discounted at {}, {}.", percent(book.value("utilization"), 0),
                  percent(book.value("discount_rate")),
                  book.value("effective_tax_rate") > 0 ? "after tax at " + percent(book.value("effective_tax_rate"), 0)
                                                       : "before tax")};
  if (book.value("rented_gpu_speed") != 1) {
    notes.push_back(
        fmt::format("A rented GPU does {} times a bought one's work.", rounded(book.value("rented_gpu_speed"))));
  }
  if (book.figure("spot_usd_per_gpu_hour")) {
    notes.push_back(fmt::format("On spot, preemption loses {} of the work.", percent(1 - book.value("spot_goodput"))));
  }
  if (book.figure("hybrid_total_usd")) {
    notes.push_back(book.has("demand_slice_1")
                        ? fmt::format("Hybrid owns {} of the cluster.", percent(book.value("hybrid_owned_share"), 0))
                        : "With no demand curve, hybrid owns all or nothing.");
  }
  if (book.value("spot_competes") == 0 && book.value("hybrid_competes") == 0) {
    notes.emplace_back("To rank spot or hybrid, set finance.spot_competes or hybrid_competes.");
  }
  return {joined(notes, " ")};
}

std::string rate_of_return(const Ledger& book, Sourcing rental) {
  const bool several = internal_rates(book.row(book[key_of(rental, "saving_paid")])).size() > 1;
  if (several) return "several";
  return book.figure(key_of(rental, "irr")) > 10 ? "over 1,000%" : shown(book, rental, "irr");
}

std::string months(const Ledger& book, Sourcing rental, std::string_view result) {
  const std::optional<double> figure = book.figure(key_of(rental, result));
  if (!figure) return "none";
  const bool by_resale = *figure > book.value("horizon_months") - 1 && book.value("resale_usd") > 0;
  return by_resale ? "at the resale" : with_commas(*figure, 1) + " months";
}

std::string winning_utilization(const Ledger& book, Sourcing rental) {
  if (!book.figure(key_of(rental, "break_even_utilization")))
    return book.value(key_of(rental, "npv_usd")) >= 0 ? "any" : "none";
  return fmt::format("{} {}", book.word(key_of(rental, "buying_wins")), shown(book, rental, "break_even_utilization"));
}

Table comparison_table(const CostDetail& detail) {
  const Ledger& book = detail.model.ledger;
  Table table{"Buying, against each way of renting", {{"", false}}};
  table.rows = {{"Price of a GPU-hour"},
                {"NPV of buying"},
                {"IRR"},
                {"Payback"},
                {"Discounted payback"},
                {"Utilization at which buying wins"}};
  if (detail.analysed()) table.rows.push_back({"Break-even price"});
  for (const Sourcing rental : all_rentals) {
    if (!book.figure(key_of(rental, "npv_usd"))) continue;
    table.columns.push_back({std::string(title_of(rental))});
    const std::vector<std::string> cells = {
        shown(book, rental, "price_paid"),
        shown(book, rental, "npv_usd"),
        rate_of_return(book, rental),
        months(book, rental, "payback_months"),
        months(book, rental, "discounted_payback_months"),
        winning_utilization(book, rental),
        detail.analysed() ? shown(book, rental, "break_even_usd_per_gpu_hour") : ""};
    for (std::size_t row = 0; row < table.rows.size(); ++row) table.rows[row].push_back(cells[row]);
  }
  return table;
}

Figures owning_figures(const CostDetail& detail) {
  const Ledger& book = detail.model.ledger;
  const auto figure = [&book](std::string_view key) { return readable(book, book[key]); };
  const Usd capex = book.value("capex_usd") * units::usd;
  Figures figures = {
      {"Capex", readable(capex),
       book.has("quote_total_usd")
           ? fmt::format("{} quoted, {} priced apart", figure("quote_total_usd"), figure("priced_apart_usd"))
           : figure("hardware_usd") + " of it hardware"},
      {"Running costs", readable((book.value("outlay_usd") * units::usd - capex) * 12 / book.value("horizon_months")),
       book.value("buy_rent_usd") > 0 ? "a year on average, with the stopgap rent"
                                      : "a year on average, for space, energy, upkeep and staff"},
      {"Resale", figure("resale_usd"), percent(book.value("resale_share_used"), 0) + " of the hardware's price"},
      {"Estimated prices", percent(book.value("estimated_share"), 0), "of capex and running costs"}};
  if (book.value("facility_left_usd") > 0)
    figures.push_back({"Facility credit", figure("facility_left_usd"), "its book value at the horizon"});
  if (!detail.risk) return figures;
  const Sourcing without_resale = chosen(book, "cheapest_without_resale");
  figures.push_back({"With no resale", std::string(title_of(without_resale)),
                     "is cheapest; the NPV of buying is " + figure("buy_npv_without_resale_usd")});
  figures.push_back({"Chance buying wins", percent(detail.risk->chance_buying_wins, 0),
                     fmt::format("its NPV is {} to {} in four draws of five", readable(detail.risk->p10),
                                 readable(detail.risk->p90))});
  return figures;
}

Table drivers_table(const CostModel& model) {
  const Ledger& book = model.ledger;
  const std::string result = model.tornado_result == book["buy_npv_usd"] ? "NPV of buying" : "Present cost of buying";
  Table table{"What matters most", {{"Input", false}, {"Range"}, {result}}};
  for (const Driver& driver : std::span(model.drivers).first(drivers_in_text)) {
    table.rows.push_back({book.line(driver.input).label,
                          readable(book, driver.low) + " to " + readable(book, driver.high),
                          readable(book, driver.result_at_low) + " to " + readable(book, driver.result_at_high)});
  }
  return table;
}

}  // namespace

std::string readable(const Ledger& book, LineId id) {
  const double value = book.value(id);
  if (!std::isfinite(value)) return "none";
  switch (book.line(id).measure) {
    case Measure::usd:
    case Measure::price:
      return readable(value * units::usd);
    case Measure::share:
      return percent(value, 0);
    default:
      return fmt::format("{:.3g}", value);
  }
}

void add_cost(const Scenario& scenario, const Report& report, Answer& answer) {
  const CostDetail& detail = *report.cost.detail;
  const CostModel& model = detail.model;
  answer.data.set("cost", cost_data(detail, scenario.finance));

  Page page{"Cost",
            {Paragraph{report.cost.verdict, true}, owning_figures(detail), options_table(model.ledger),
             notes_on_options(model.ledger), cumulative_cost_chart(model), cost_breakdown_chart(model)}};
  if (const Table comparison = comparison_table(detail); comparison.columns.size() > 1) {
    page.blocks.insert(page.blocks.end(), {comparison, break_even_chart(model)});
  }
  if (detail.analysed()) page.blocks.insert(page.blocks.end(), {drivers_table(model), tornado_chart(model)});
  answer.pages.push_back(std::move(page));
}

}  // namespace flopcast::core
