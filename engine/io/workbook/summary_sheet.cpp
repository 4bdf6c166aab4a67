#include <fmt/core.h>

#include <algorithm>

#include "engine/io/workbook/sheet_cursor.hpp"
#include "engine/present/report/cost_views.hpp"
#include "models/base/format.hpp"
#include "models/base/numbers.hpp"
#include "models/scenario/resolved.hpp"

namespace flopcast::core {
namespace {

constexpr int summary_columns = 1 + all_sourcings.size();

// Its parts stand at the foot of the Workings, so that no formula is long.
void write_verdict(ModelSheets& sheets, int row) {
  const ModelLayout& layout = sheets.layout();
  const Ledger& book = sheets.book();
  const VerdictLines& verdict = sheets.model().verdict;
  Cursor parts(sheets, Tab::workings, layout.next_row(Tab::workings) + 1);
  parts.sheet.band(parts.row++, "Words for the Summary", 2);
  const std::string phrases = parts.range(parts.row, 0, count_of(all_sourcings), 2).absolute();
  for (const Sourcing sourcing : all_sourcings) {
    parts.sheet.put(parts.row, 0, name_of(sourcing));
    parts.sheet.put(parts.row++, 1, phrase_of(sourcing));
  }
  struct Words {
    std::string formula, now;
  };
  const auto part = [&](const char* label, const std::string& formula, std::string_view now) {
    parts.sheet.put(parts.row, 0, label);
    parts.sheet.formula(parts.row, 1, formula, now);
    return Words{parts.range(parts.row++, 1, 1, 1).absolute(), std::string(now)};
  };
  const auto phrase = [&](const char* label, LineId option) {
    return part(label, fmt::format("VLOOKUP({},{},2,FALSE)", layout.reference(option), phrases),
                phrase_of(chosen(book, option)));
  };
  const Words cheapest = phrase("The cheapest", verdict.cheapest),
              rental = phrase("The cheapest rental", verdict.cheaper_rental),
              without = phrase("The cheapest with no resale", sheets.model().analysis->without_resale.cheapest);
  const Words rival =
      part("Its rival", fmt::format(R"(IF({}=1,{},"buying"))", layout.reference(verdict.owning_wins), rental.formula),
           book.value(verdict.owning_wins) == 1 ? rental.now : "buying");
  const std::string sign = sign_of(layout.currency().code), usd = layout.reference(verdict.margin);
  const std::optional<double> margin = book.figure(verdict.margin);
  const char* unpriced = "no rental price is known";
  const Words amount =
      part("The amount",
           fmt::format(R"(IF(ISNUMBER({}),"{}"&FIXED({},0)&" less than "&{},"{}"))", usd, sign, layout.reported(usd),
                       rival.formula, unpriced),
           margin ? fmt::format("{}{} less than {}", sign, with_commas(*margin / layout.currency().rate), rival.now)
                  : unpriced);

  Sheet& sheet = sheets.sheet(Tab::summary);
  const LineId months = sheets.model().time.horizon_months, chosen_case = sheets.model().inputs.accounting.finance_case;
  sheet.formula(row, 0,
                fmt::format(R"("Over "&{}&" months, "&{}&" is cheapest: "&{}&".")", layout.reference(months),
                            cheapest.formula, amount.formula),
                fmt::format("Over {:.0f} months, {} is cheapest: {}.", book.value(months), cheapest.now, amount.now),
                {Look::lead});
  sheet.set_height(row, 26);
  sheet.formula(
      row + 1, 0,
      fmt::format(R"("That is in present cost, in the "&{}&" case. With no resale value, "&{}&" is cheapest. "&{})",
                  layout.reference(chosen_case), without.formula, layout.cell_name("why_a_check_fails")),
      fmt::format("That is in present cost, in the {} case. With no resale value, {} is cheapest. {}",
                  book.word(chosen_case), without.now, checks_text(book)));
}

std::string design_text(const Resolved& resolved) {
  const Scenario& scenario = resolved.scenario;
  return fmt::format("{}, on {}. Prices are those of the catalog of {}, unless the Sources say otherwise.",
                     scenario.description(), scenario.cluster.fabric.transport.name,
                     resolved.library->catalog.version());
}

std::string estimates_text(const CostModel& model) {
  const Ledger& book = model.ledger;
  const OwningInputs& owning = model.inputs.owning;
  const auto is_estimate = [&](LineId id) {
    return book.line(id).source && book.line(id).source->kind == FigureKind::estimate;
  };
  std::vector<std::string> estimates;
  for (const BillItem& item : model.owning.bill()) {
    std::string kind(name_of(item.line.category));
    std::ranges::replace(kind, '_', ' ');
    if (item.line.source.kind == FigureKind::estimate && !is_cooling_plant(item.line) &&
        std::ranges::count(estimates, kind) == 0)
      estimates.push_back(kind);
  }
  if (!estimates.empty()) estimates = {fmt::format("hardware prices ({})", joined(estimates))};
  const ByRental<LineId>& rents = model.inputs.renting.usd_per_gpu_hour;
  for (const auto& [input, words] : {std::pair{rents.on_demand, "the on-demand price"},
                                     {rents.reserved, "the reserved price"},
                                     {model.inputs.hosting.electricity_usd_per_kwh, "electricity"},
                                     {owning.staff_usd_per_year, "staff"},
                                     {owning.installation_share, "installation"},
                                     {owning.spares_share_per_year, "spares"},
                                     {model.inputs.lease.lease_rate, "the lease rate"}}) {
    if (is_estimate(input)) estimates.emplace_back(words);
  }
  estimates.emplace_back("the resale value");
  return fmt::format("As written, these are only estimates: {}.", joined(estimates));
}

SheetChart write_options(Cursor& cursor, const ModelLayout& layout) {
  const CostModel& model = layout.model();
  const auto row = [&](const char* label, auto result, Look look = Look::plain) {
    cursor.options_row(
        label, all_sourcings, [&](Sourcing sourcing) { return model.statement(sourcing).*result; }, look);
  };
  const int top = cursor.row;
  cursor.options_header("The same work, seven ways", all_sourcings);
  row("Present cost", &Statement::present_cost, Look::total);
  cursor.ranked_row();
  row("A GPU-hour, levelized and before tax", &Statement::pretax_per_gpu_hour);
  if (model.inputs.fixed.run) {
    row("The training run", &Statement::run);
    row("A billion tokens", &Statement::per_billion_tokens);
  }
  const int options = count_of(all_sourcings);
  return {SheetChart::Kind::columns,
          "Present cost",
          "",
          {{"Present cost", cursor.range(top, 1, 1, options), cursor.range(top + 1, 1, 1, options)}},
          format_sign(layout.currency().code) + "#,##0"};
}

void write_token_costs(Cursor& cursor, const ModelLayout& layout) {
  const TokenCostLines& tokens = *layout.model().tokens;
  std::vector<std::string> titles = {"The service's tokens, four ways"};
  for (const TokenSource source : all_token_sources) titles.emplace_back(title_of(source));
  cursor.sheet.header(cursor.row++, titles);
  const auto row = [&](const char* label, auto result, Look look) {
    cursor.sheet.put(cursor.row, 0, label, {look});
    int column = 0;
    for (const TokenOption& option : tokens.options) {
      ++column;
      if (const std::optional<LineId> line = option.*result)
        show(cursor.sheet, cursor.row, column, layout, *line, look);
    }
    ++cursor.row;
  };
  row("A million output tokens, with their input", &TokenOption::per_million, Look::total);
  row("A month", &TokenOption::per_month, Look::plain);
  row("Beats the API from, millions a month", &TokenOption::beats_api_from, Look::plain);
  cursor.figures({{tokens.buying_beats_on_demand_from, "Beats on demand from, millions a month"},
                  {tokens.volume, "Volume, millions of output tokens a month"},
                  {tokens.gpus_held, "GPUs held for the peak"},
                  {tokens.cheapest, "Cheapest source of the tokens"}});
  ++cursor.row;
}

void write_breakdown(Cursor& cursor, const CostModel& model) {
  cursor.options_header("Where the money goes", all_sourcings);
  for (const CostGroup group : all_cost_groups) {
    cursor.options_row(title_of(group), all_sourcings,
                       [&](Sourcing sourcing) { return model.statement(sourcing).total_of(group); });
  }
  cursor.options_row(
      "Total cost, undiscounted", all_sourcings, [&](Sourcing sourcing) { return model.statement(sourcing).total; },
      Look::total);
}

void write_comparison(Cursor& cursor, const CostModel& model) {
  constexpr std::array rentals = {Sourcing::on_demand, Sourcing::reserved, Sourcing::spot, Sourcing::blended};
  const auto returns = [&](const char* label, LineId Returns::* result) {
    cursor.options_row(label, rentals, [&](Sourcing rental) { return model.verdict.returns(rental).*result; });
  };
  const auto against = [&](const char* label, LineId AgainstRental::* result) {
    cursor.options_row(label, all_rentals, [&](Sourcing rental) { return model.verdict.against[rental].*result; });
  };
  const auto prices = [&](const char* label, const ByRental<LineId>& lines) {
    cursor.options_row(label, all_rentals, [&](Sourcing rental) { return lines[rental]; });
  };
  cursor.options_header("Buying, against", rentals);
  returns("NPV of buying", &Returns::npv);
  returns("IRR of buying", &Returns::irr);
  returns("Payback, months", &Returns::payback_months);
  returns("Discounted payback, months", &Returns::discounted_payback_months);
  against("Break-even utilization", &AgainstRental::break_even_utilization);
  against("Buying wins above it or below it", &AgainstRental::buying_wins);
  prices("Price of a GPU-hour", model.inputs.renting.usd_per_gpu_hour);
  prices("Break-even price", model.analysis->break_even_price);
}

SheetChart cumulative_chart(const ModelLayout& layout) {
  SheetChart chart{SheetChart::Kind::lines, "Cumulative cost, with resale in the last month", "Month"};
  for (const Sourcing sourcing : charted_options(layout.model())) {
    chart.series.push_back({std::string(title_of(sourcing)),
                            layout.range(layout.model().analysis->budget.month_charted),
                            layout.range(layout.model().analysis->budget.cumulative[index_of(sourcing)])});
  }
  chart.number_format = format_sign(layout.currency().code) + "#,##0";
  return chart;
}

}  // namespace

void write_summary(ModelSheets& sheets, const std::string& title, const Resolved& resolved,
                   const std::optional<CostRisk>& risk, const Findings& findings) {
  const ModelLayout& layout = sheets.layout();
  const CostModel& model = sheets.model();
  Cursor cursor(sheets, Tab::summary, header_row + 3);
  cursor.sheet.heading(title, design_text(resolved));
  cursor.sheet.set_widths({42, 15, 15, 15, 15, 15, 15, 15});
  cursor.sheet.set_portrait();
  cursor.sheet.fit_to_pages(1, 1);
  write_verdict(sheets, header_row);
  const auto warnings = std::ranges::count_if(findings, [](const Finding& f) { return f.severity != Severity::note; });
  if (warnings > 0) {
    cursor.sheet.put(
        header_row + 2, 0,
        fmt::format("{} The simulation raised {} warning{}: read the Checks sheet first.",
                    workable(findings) ? "Take care." : "This design cannot work.", warnings, warnings == 1 ? "" : "s"),
        {Look::alert});
  }

  if (model.tokens) write_token_costs(cursor, layout);
  const SheetChart present_costs = write_options(cursor, layout);
  ++cursor.row;
  write_comparison(cursor, model);
  ++cursor.row;
  write_breakdown(cursor, model);
  cursor.sheet.header(++cursor.row, {"The case", ""});
  ++cursor.row;
  const int case_row = cursor.row - 1;
  cursor.figures({{model.time.start, "From"},
                  {model.analysis->budget.horizon_end, "To"},
                  {model.owning.capex, "Capex"},
                  {model.inputs.utilization, "Utilization"},
                  {model.inputs.accounting.discount_rate, "Discount rate"},
                  {model.work.effective_tax_rate, "Tax rate"},
                  {model.inputs.owning.delivery_months, "Months of renting until delivery"},
                  {model.inputs.owning.bring_up_months, "Months of renting during bring-up"},
                  {model.owning.facility_left, "Own facility's book value, credited at the end"},
                  {model.owning.resale_share, "Resale value, over the hardware's price"},
                  {model.analysis->without_resale.npv, "NPV of buying with no resale value"},
                  {model.outlay.estimated_share, "Share of the outlay at estimated prices"}});
  if (risk) cursor.until_stale("Chance that buying wins", risk->chance_buying_wins, Measure::share);
  cursor.sheet.put(cursor.row, 0, "Checks");
  cursor.sheet.formula(cursor.row, 1, layout.cell_name("all_checks"), checks_hold(sheets.book()) ? "OK" : "FAILS",
                       {Look::plain, "General"});
  cursor.sheet.mark_in_red(cursor.row, 1, "FAILS");

  cursor.sheet.add_chart(case_row, 3, present_costs, 540, 20 * (cursor.row + 1 - case_row));
  cursor.row += 2;
  cursor.sheet.paragraph(cursor.row++, summary_columns, estimates_text(model), 2);
  cursor.sheet.paragraph(cursor.row++, summary_columns,
                         fmt::format("Amounts are in {}, net of the tax saved. A lease is judged as a loan: what it "
                                     "changes from buying is discounted at the "
                                     "cost of debt after tax, and not at the discount rate. So it wins only if it is "
                                     "cheaper than the company's own borrowing.",
                                     name_of(layout.currency().code)),
                         2);
  cursor.sheet.add_chart(cursor.row + 1, 0, cumulative_chart(layout), 1060, 330);
}

}  // namespace flopcast::core
