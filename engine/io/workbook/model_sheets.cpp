#include "engine/io/workbook/model_sheets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "models/base/numbers.hpp"

namespace flopcast::core {
namespace {

constexpr int first_period_column = ModelLayout::first_period_column;
constexpr int reason_column = 3;  // of the checks

int width_of(Tab tab) {
  if (tab == Tab::cash_flows || tab == Tab::workings) return first_period_column + most_columns;
  if (tab == Tab::budget) return first_period_column + most_fiscal_years;
  if (tab == Tab::quarters) return first_period_column + most_quarters;
  if (tab == Tab::checks) return reason_column + 1;
  if (tab == Tab::inputs) return 7;
  return tab == Tab::calculations ? 4 : 2;
}

void set_up_periods(ModelSheets& sheets, Tab tab, LineId periods) {
  Sheet& sheet = sheets.sheet(tab);
  const Row& numbers = sheets.book().row(periods);
  const char* format = tab == Tab::budget ? R"("Year "0)" : tab == Tab::quarters ? R"("Quarter "0)" : R"("Month "0)";
  sheet.set_widths({tab == Tab::workings ? 76.0 : 54.0, 18, 1});
  sheet.set_widths(std::vector(numbers.size(), 16.0), first_period_column);
  sheet.header(header_row, {"", "Total", ""});
  for (int period = 0; period < count_of(numbers); ++period) {
    sheet.put(header_row, first_period_column + period, numbers[period], {Look::header, format});
  }
  sheet.freeze(header_row + 1, first_period_column);
  if (tab == Tab::cash_flows) sheet.fit_to_pages(most_months / 12);
  if (tab == Tab::quarters) sheet.fit_to_pages(most_quarters / 8, 1);
  if (tab == Tab::workings) sheet.print_only(sheets.layout().next_row(tab), first_period_column);
}

void write_line(ModelSheets& sheets, LineId id) {
  const ModelLayout& layout = sheets.layout();
  const Line& line = sheets.book().line(id);
  const Row& values = sheets.book().row(id);
  const Place place = layout.place(id);
  Sheet& sheet = sheets.sheet(place.tab);
  const CellStyle style{line.role == Role::total ? Look::total : Look::plain, layout.number_format(id)};
  sheet.put(place.row, 0, line.label, {style.look});
  for (int period = 0; period < count_of(values); ++period) {
    sheet.formula(place.row, place.column + period, layout.formula(id, period), layout.value(id, period), style);
  }
  if (layout.is_named(id)) sheet.put(place.row, value_column + 2, layout.cell_name(line.key), {Look::note});
  const bool flows = line.measure == (line.period == Period::monthly ? Measure::usd : Measure::reported);
  if (values.size() > 1 && flows && line.formula->operation() != Operation::running_total) {
    sheet.formula(place.row, value_column,
                  fmt::format("SUM({1}{0}:{2}{0})", place.row + 1, column_letters(place.column),
                              column_letters(place.column + count_of(values) - 1)),
                  std::reduce(values.begin(), values.end()), style);
  }
}

void write_findings(Sheet& sheet, int row, const Findings& findings) {
  constexpr int letters_in_a_line = 95, points_in_a_line = 15;
  if (findings.empty()) return;
  sheet.band(row++, "What the simulation found, with the inputs as written", reason_column + 1);
  for (const Finding& finding : findings) {
    sheet.put(row, 0, finding.message, {Look::wrapped});
    sheet.put(row, value_column, name_of(finding.severity), {Look::plain, "General"});
    sheet.set_height(row++, points_in_a_line * ceil_div(count_of(finding.message), letters_in_a_line) + 4);
  }
}

}  // namespace

ModelSheets::ModelSheets(Spreadsheet& file, const ModelLayout& layout) : file_(file), layout_(layout) {
  for (std::size_t tab = 0; tab < names_of(Tab{}).size(); ++tab) {
    sheets_.push_back(file.add_sheet(layout.sheet_name(static_cast<Tab>(tab))));
  }
  for (const auto& [place, title] : layout.headings()) sheet(place.tab).band(place.row, title, width_of(place.tab));
  for (LineId id{0}; id.index < count_of(book().lines()); ++id.index) {
    if (layout.is_named(id)) file.define_name(layout.reference(id), layout.range(id));
  }
}

void ModelSheets::name(std::string_view key, Tab tab, int row, int column) {
  file_.define_name(layout_.cell_name(key), {layout_.sheet_name(tab), row, column});
}

void show(Sheet& sheet, int row, int column, const ModelLayout& layout, LineId id, Look look) {
  sheet.formula(row, column, layout.reported_reference(id), layout.reported_value(id),
                {look, layout.reported_format(layout.book().line(id).measure)});
}

void write_calculations(ModelSheets& sheets) {
  const Ledger& book = sheets.book();
  Sheet& single = sheets.sheet(Tab::calculations);
  single.heading("Calculations",
                 "Single values and results, in US dollars. \"none\" stands for a figure that does not exist.");
  single.set_widths({70, 20, 2, 48});
  single.header(header_row, {"", "Value"});
  single.header(header_row, {"", "Name of the cell"}, 2, 2);
  single.freeze(header_row + 1, 1);

  const auto signs = [](CurrencyCode currency) {
    return fmt::format("In {}. Costs are positive; receipts are in brackets.", name_of(currency));
  };
  const CurrencyCode reported = sheets.layout().currency().code;
  sheets.sheet(Tab::cash_flows).heading("Monthly cash flows", signs(CurrencyCode::usd));
  sheets.sheet(Tab::budget).heading("Budget by fiscal year", signs(reported));
  sheets.sheet(Tab::quarters).heading("Budget by quarter", signs(reported));
  sheets.sheet(Tab::workings)
      .heading("Workings", "Parts of the model again, with one line changed, for the break-evens.");
  set_up_periods(sheets, Tab::cash_flows, sheets.model().time.month);
  set_up_periods(sheets, Tab::workings, sheets.model().time.month);
  set_up_periods(sheets, Tab::budget, sheets.model().analysis->budget.years.number);
  set_up_periods(sheets, Tab::quarters, sheets.model().analysis->budget.quarters.number);

  for (LineId id{0}; id.index < count_of(book.lines()); ++id.index) {
    const Line& line = book.line(id);
    if (line.formula && line.role != Role::bill && line.role != Role::check) write_line(sheets, id);
  }
}

std::string first_failure(const Ledger& book) {
  for (LineId id{0}; id.index < count_of(book.lines()); ++id.index) {
    if (book.line(id).role == Role::check && book.value(id) != 1) return book.line(id).failure;
  }
  return {};
}

std::string checks_text(const Ledger& book) {
  return checks_hold(book) ? "All checks hold." : "A check FAILS. " + first_failure(book);
}

void write_checks(ModelSheets& sheets, const Findings& findings) {
  const ModelLayout& layout = sheets.layout();
  const Ledger& book = sheets.book();
  Sheet& sheet = sheets.sheet(Tab::checks);
  sheet.heading("Checks", "Each is live, and all feed the one on the summary.");
  sheet.set_widths({96, 12, 2, 76});
  sheet.header(header_row, {"", "Result"});
  sheet.header(header_row, {"", "If it fails"}, 2, 2);
  sheet.freeze(header_row + 1, 0);
  const auto check = [&](int row, const std::string& label, const std::string& condition, bool holds, Look look) {
    sheet.put(row, 0, label, {look});
    sheet.formula(row, value_column, fmt::format(R"(IF({},"OK","FAILS"))", condition), holds ? "OK" : "FAILS",
                  {look, "General"});
    sheet.mark_in_red(row, value_column, "FAILS");
  };
  for (LineId id{0}; id.index < count_of(book.lines()); ++id.index) {
    if (book.line(id).role != Role::check) continue;
    check(layout.place(id).row, book.line(id).label, layout.formula(id), book.value(id) == 1, Look::plain);
    sheet.put(layout.place(id).row, reason_column, book.line(id).failure, {Look::note});
  }
  int row = layout.next_row(Tab::checks);
  sheet.put(row, reason_column, "A grey cell was changed. Undo that, or simulate again.", {Look::note});
  check(row++, "The design and the simulated values are as written", fixed_values_changed(layout) + "=0", true,
        Look::plain);
  sheet.put(row, reason_column, "An input is not a number in its range. Look for the ! on Inputs.", {Look::note});
  check(row++, "Every input is a number in its range; those that are not have a ! beside them",
        inputs_wrong(layout) + "=0", true, Look::plain);
  const int first = header_row + 2;
  const std::string results = CellRange{layout.sheet_name(Tab::checks), first, value_column, row - first}.absolute();
  check(row, "All checks", fmt::format(R"(COUNTIF({},"OK")={})", results, row - first), checks_hold(book), Look::total);
  const std::string reasons = CellRange{layout.sheet_name(Tab::checks), first, reason_column, row - first}.absolute();

  sheet.formula(
      row, reason_column,
      fmt::format(
          R"(IF({}="OK","All checks hold.","A check FAILS. "&IFERROR(INDEX({},MATCH("FAILS",{},0)),"See Checks.")))",
          layout.cell_name("all_checks"), reasons, results),
      checks_text(book), {Look::total});
  sheets.name("why_a_check_fails", Tab::checks, row, reason_column);
  sheets.name("all_checks", Tab::checks, row, value_column);

  row += 2;
  sheet.put(row, 0, "Inputs changed since the workbook was written");
  sheet.formula(row, value_column, inputs_changed(layout), 0, {Look::plain, number_format_of(Measure::count)});
  sheets.name("inputs_changed", Tab::checks, row, value_column);
  write_findings(sheet, row + 2, findings);
}

}  // namespace flopcast::core
