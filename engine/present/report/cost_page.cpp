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

double resale_of(const CostModel& model) {
  return model.over_assets([](const Asset& asset) { return asset.resale; });
}

Table options_table(const CostModel& model) {
  const Ledger& book = model.ledger;
  Table table{"The same work, seven ways", {{"Option", false}, {"Present cost"}, {"Total"}, {"A GPU-hour"}}};
  const bool trains = model.inputs.fixed.run.has_value();
  if (trains) table.columns.insert(table.columns.end(), {{"The run"}, {"1B tokens"}});
  for (const Sourcing sourcing : all_sourcings) {
    auto& row = table.rows.emplace_back(std::vector{std::string(title_of(sourcing))});
    if (cannot_do_the_work(model, sourcing)) {
      row.emplace_back("not workable");
      row.resize(table.columns.size());
      continue;
    }
    if (book.figure(model.inputs.renting.competes(sourcing)) == 0) row.front() += " (not ranked)";
    const Statement& costs = model.statement(sourcing);
    for (const LineId line : {costs.present_cost, costs.total, costs.pretax_per_gpu_hour})
      row.push_back(readable(book, line));
    if (trains) row.insert(row.end(), {readable(book, *costs.run), readable(book, *costs.per_billion_tokens)});
  }
  return table;
}

std::string blended_text(const CostModel& model) {
  const std::vector<double> terms = gpus_reserved(model);
  if (terms.empty()) return "With no demand curve, blended reserves all or nothing.";
  std::vector<std::string> counts;
  for (const double gpus : terms) {
    if (counts.empty() || counts.back() != with_commas(gpus)) counts.push_back(with_commas(gpus));
  }
  return fmt::format("Blended reserves {} GPUs, and takes the rest on demand.", joined(counts, ", then "));
}

Paragraph notes_on_options(const CostModel& model) {
  const Ledger& book = model.ledger;
  std::vector<std::string> notes = {
      fmt::format("At {} utilization, discounted at {}, {}.", percent(book.value(model.inputs.utilization), 0),
                  percent(book.value(model.inputs.accounting.discount_rate)),
                  book.value(model.work.effective_tax_rate) > 0
                      ? "after tax at " + percent(book.value(model.work.effective_tax_rate), 0)
                      : "before tax")};
  notes.emplace_back("A GPU-hour is levelized and before tax, like a rental price.");
  if (const Currency& currency = model.inputs.accounting.currency; currency.code != CurrencyCode::usd)
    notes.push_back(fmt::format("One {} is {:g} US dollars.", name_of(currency.code), currency.rate));
  if (book.figure(model.blended.statement.total)) notes.push_back(blended_text(model));
  if (model.owning.has_pools()) {
    notes.push_back(fmt::format("GPU-hours are those of the first pool ({}) that do as much work.{}",
                                *model.owning.assets.front().name,
                                std::ranges::any_of(model.owning.assets, &Asset::owned)
                                    ? " A renter sells what is already owned, so an owner is charged with that sale."
                                    : ""));
  }
  if (book.value(model.inputs.renting.rented_gpu_speed) != 1) {
    notes.push_back(fmt::format("A rented GPU does {} times a bought one's work.",
                                rounded(book.value(model.inputs.renting.rented_gpu_speed))));
  }
  if (book.figure(model.inputs.renting.usd_per_gpu_hour.spot)) {
    notes.push_back(fmt::format("On spot, preemption loses {} of the work{}. Inference stays on demand.",
                                percent(1 - book.value(model.inputs.fixed.spot_goodput)),
                                cannot_do_the_work(model, Sourcing::spot) ? ", so it cannot be done there" : ""));
  }
  if (book.figure(model.hybrid.statement.total)) {
    notes.push_back(
        !model.inputs.fixed.demand_curve.empty()
            ? fmt::format("Hybrid owns {} of the cluster.", percent(book.value(model.hybrid.owned_share), 0))
            : "With no demand curve, hybrid owns all or nothing.");
  }
  if (book.value(model.inputs.renting.spot_competes) == 0 && book.value(model.inputs.renting.hybrid_competes) == 0) {
    notes.emplace_back("To rank spot or hybrid, set finance.spot_competes or hybrid_competes.");
  }
  return {joined(notes, " ")};
}

std::string rate_of_return(const CostModel& model, Sourcing rental) {
  const Ledger& book = model.ledger;
  const Returns& returns = model.verdict.returns(rental);
  if (internal_rates(book.row(returns.saving_paid)).size() > 1) return "several";
  return book.figure(returns.irr) > 10 ? "over 1,000%" : readable(book, returns.irr);
}

std::string months(const CostModel& model, LineId payback) {
  const Ledger& book = model.ledger;
  const std::optional<double> figure = book.figure(payback);
  if (!figure) return "none";
  const bool by_resale = *figure > book.value(model.time.horizon_months) - 1 && resale_of(model) > 0;
  return by_resale ? "at the resale" : with_commas(*figure, 1) + " months";
}

std::string winning_utilization(const CostModel& model, Sourcing rental) {
  const Ledger& book = model.ledger;
  if (!book.figure(model.verdict.against[rental].break_even_utilization))
    return book.value(model.verdict.against[rental].npv) >= 0 ? "any" : "none";
  return fmt::format("{} {}", book.word(model.verdict.against[rental].buying_wins),
                     readable(book, model.verdict.against[rental].break_even_utilization));
}

Table comparison_table(const CostDetail& detail) {
  const CostModel& model = detail.model;
  const Ledger& book = model.ledger;
  Table table{"Buying, against each way of renting", {{"", false}}};
  table.rows = {{"Price of a GPU-hour"},
                {"NPV of buying"},
                {"IRR"},
                {"Payback"},
                {"Discounted payback"},
                {"Utilization at which buying wins"}};
  if (detail.analysed()) table.rows.push_back({"Break-even price"});
  for (const Sourcing rental : {Sourcing::on_demand, Sourcing::reserved, Sourcing::blended, Sourcing::spot}) {
    const Returns& against = model.verdict.returns(rental);
    const bool one_price = is_rental(rental);
    if (!book.figure(against.npv) || (!one_price && !model.blended.reserved_gpus)) continue;
    table.columns.push_back({std::string(title_of(rental))});
    const std::vector<std::string> cells = {
        one_price ? readable(book, model.renting.price_paid[rental]) : "both",
        readable(book, against.npv),
        rate_of_return(model, rental),
        months(model, against.payback_months),
        months(model, against.discounted_payback_months),
        one_price ? winning_utilization(model, rental) : "-",
        detail.analysed() && one_price ? readable(book, model.analysis->break_even_price[rental]) : "-"};
    for (std::size_t row = 0; row < table.rows.size(); ++row) table.rows[row].push_back(cells[row]);
  }
  return table;
}

Figures owning_figures(const CostDetail& detail) {
  const CostModel& model = detail.model;
  const Ledger& book = model.ledger;
  const auto figure = [&book](LineId line) { return readable(book, line); };
  const double hardware = model.over_bought([](const Asset& asset) { return asset.price.hardware; });
  const Usd capex = book.value(model.owning.capex) * units::usd;
  Figures figures = {
      {"Capex", readable(capex),
       model.owning.quote ? fmt::format("{} quoted, {} priced apart", figure(model.owning.quote->total),
                                        figure(model.owning.quote->priced_apart))
                          : readable(hardware * units::usd) + " of it hardware"},
      {"Running costs",
       readable((book.value(model.outlay.total) * units::usd - capex) * 12 / book.value(model.time.horizon_months)),
       book.figure(model.owning.statement.total_of(CostGroup::rent)) > 0
           ? "a year on average, with the stopgap rent"
           : "a year on average, for space, energy, upkeep and staff"},
      {"Resale", readable(resale_of(model) * units::usd),
       percent(book.value(model.owning.resale_share), 0) + " of the hardware's price"},
      {"Estimated prices", percent(book.value(model.outlay.estimated_share), 0), "of capex and running costs"}};
  if (book.value(model.owning.facility_left) > 0)
    figures.push_back({"Facility credit", figure(model.owning.facility_left), "its book value at the horizon"});
  if (!detail.risk) return figures;
  const Sourcing without_resale = chosen(book, model.analysis->without_resale.cheapest);
  figures.push_back({"With no resale", std::string(title_of(without_resale)),
                     "is cheapest; the NPV of buying is " + figure(model.analysis->without_resale.npv)});
  figures.push_back({"Chance buying wins", percent(detail.risk->chance_buying_wins, 0),
                     fmt::format("its NPV is {} to {} in four draws of five", readable(detail.risk->p10),
                                 readable(detail.risk->p90))});
  return figures;
}

Table drivers_table(const CostModel& model) {
  const Ledger& book = model.ledger;
  const std::string result =
      model.analysis->tornado_result == model.verdict.npv ? "NPV of buying" : "Present cost of buying";
  Table table{"What matters most", {{"Input", false}, {"Range"}, {result}}};
  for (const Driver& driver : std::span(model.analysis->drivers).first(drivers_in_text)) {
    table.rows.push_back({book.line(driver.input).label,
                          readable(book, driver.low) + " to " + readable(book, driver.high),
                          readable(driver.result_at_low) + " to " + readable(driver.result_at_high)});
  }
  table.rows.push_back({"All together", "low to high case",
                        readable(model.analysis->low_case) + " to " + readable(model.analysis->high_case)});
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
            {Paragraph{report.cost.verdict, true}, owning_figures(detail), options_table(model),
             notes_on_options(model), cumulative_cost_chart(model), cost_breakdown_chart(model)}};
  if (const Table comparison = comparison_table(detail); comparison.columns.size() > 1) {
    page.blocks.insert(page.blocks.end(), {comparison, break_even_chart(model)});
  }
  if (detail.analysed())
    page.blocks.insert(page.blocks.end(), {drivers_table(model), tornado_chart(model), budget_table(model)});
  answer.pages.push_back(std::move(page));
}

}  // namespace flopcast::core
