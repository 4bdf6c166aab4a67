#include <fmt/core.h>

#include "engine/io/workbook/sheet_cursor.hpp"
#include "models/base/numbers.hpp"

namespace flopcast::core {
namespace {

void write_tornado(Cursor& cursor, const ModelLayout& layout, const std::string& measured) {
  const CostModel& model = layout.model();
  const Ledger& book = layout.book();
  const LineId result = model.analysis->tornado_result;
  cursor.sheet.header(cursor.row, {"Input", "Now", "Low", "High", measured + ", low", measured + ", high",
                                   "Change, low", "Change, high"});
  cursor.sheet.set_height(cursor.row++, 32);
  const int top = cursor.row;
  for (const Driver& driver : model.analysis->drivers) {
    cursor.sheet.put(cursor.row, 0, book.line(driver.input).label);
    int column = 1;
    for (const LineId id : {driver.input, driver.low, driver.high})
      show(cursor.sheet, cursor.row, column++, layout, id);
    for (const double less : {0.0, book.value(result)}) {
      for (const Usd end : {driver.result_at_low, driver.result_at_high})
        cursor.as_written(column++, end / units::usd - less, Measure::usd);
    }
    ++cursor.row;
  }
  cursor.sheet.put(cursor.row, 0, measured + ", now", {Look::total});
  show(cursor.sheet, cursor.row, 1, layout, result, Look::total);
  const auto column = [&](int index) { return cursor.range(top, index, count_of(model.analysis->drivers), 1); };
  cursor.sheet.add_chart(cursor.row + 2, 0,
                         {SheetChart::Kind::tornado,
                          measured + ": change as each input moves",
                          "",
                          {{"At the low end", column(0), column(6)}, {"At the high end", column(0), column(7)}},
                          format_sign(layout.currency().code) + "#,##0"},
                         1120, 380);
  cursor.row += 22;
}

}  // namespace

void write_sensitivity(ModelSheets& sheets, const std::optional<CostRisk>& risk) {
  const CostModel& model = sheets.model();
  const CostAnalysis& analysis = *model.analysis;
  const std::string measured =
      analysis.tornado_result == model.verdict.npv ? "NPV of buying" : "Present cost of buying";
  Cursor cursor(sheets, Tab::sensitivity, header_row);
  cursor.sheet.heading("Sensitivity",
                       "Each input moves alone, over its range on the Inputs sheet. The NPV is against the cheapest of "
                       "on demand, reserved and blended.");
  cursor.sheet.set_widths({42, 17, 12, 12, 18, 18, 17, 17});
  cursor.sheet.fit_to_pages(1, 1);
  const char* stale = "An input has changed, so the grey figures are stale.";
  const char* current = "Grey figures were worked out for the inputs as written.";
  cursor.sheet.formula(
      header_row - 1, 0,
      fmt::format(R"(IF({}=0,"{}","{}"))", sheets.layout().cell_name("inputs_changed"), current, stale), current,
      {Look::note});
  cursor.sheet.mark_in_red(header_row - 1, 0, stale);
  sheets.name("tornado_at_low", Tab::sensitivity, header_row + 1, 4);
  write_tornado(cursor, sheets.layout(), measured);
  cursor.sheet.header(cursor.row++, {measured + ", in each case", ""});
  cursor.until_stale("Low", analysis.low_case / units::usd, Measure::usd);
  cursor.until_stale("Base", analysis.base_case / units::usd, Measure::usd);
  cursor.until_stale("High", analysis.high_case / units::usd, Measure::usd);
  if (!risk) return;
  cursor.sheet.header(++cursor.row, {fmt::format("Monte Carlo, {} draws", risk->draws), ""});
  sheets.name("chance_buying_wins", Tab::sensitivity, ++cursor.row, 1);
  cursor.until_stale("Chance that buying wins", risk->chance_buying_wins, Measure::share);
  cursor.until_stale("NPV of buying: one draw in ten is below", risk->p10 / units::usd, Measure::usd);
  cursor.until_stale("The median", risk->p50 / units::usd, Measure::usd);
  cursor.until_stale("One draw in ten is above", risk->p90 / units::usd, Measure::usd);
}

}  // namespace flopcast::core
