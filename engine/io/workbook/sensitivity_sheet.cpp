#include <fmt/core.h>

#include "engine/io/workbook/sheet_cursor.hpp"
#include "models/base/numbers.hpp"

namespace flopcast::core {
namespace {

void write_tornado(Cursor& cursor, const ModelLayout& layout) {
  const CostModel& model = layout.model();
  const Ledger& book = layout.book();
  const LineId result = model.analysis->tornado_result;
  const std::string measured = result == model.verdict.npv ? "NPV of buying" : "Present cost of buying";
  cursor.sheet.header(cursor.row, {"Input", "Now", "Low", "High", measured + ", low", measured + ", high",
                                   "Change, low", "Change, high"});
  cursor.sheet.set_height(cursor.row++, 32);
  const int top = cursor.row;
  for (const Driver& driver : model.analysis->drivers) {
    cursor.sheet.put(cursor.row, 0, book.line(driver.input).label);
    int column = 1;
    for (const LineId id : {driver.input, driver.low, driver.high, driver.result_at_low, driver.result_at_high}) {
      show(cursor.sheet, cursor.row, column++, layout, id);
    }
    for (const LineId id : {driver.result_at_low, driver.result_at_high}) {
      cursor.sheet.formula(cursor.row, column++,
                           fmt::format("IF(ISNUMBER({1}),{0}-{1},0)", layout.reference(id), layout.reference(result)),
                           book.value(id) - book.value(result), {Look::plain, layout.number_format(id)});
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
                          {{"At the low end", column(0), column(6)}, {"At the high end", column(0), column(7)}}},
                         1120, 380);
  cursor.row += 22;
}

}  // namespace

void write_sensitivity(ModelSheets& sheets, const std::optional<CostRisk>& risk) {
  Cursor cursor(sheets, Tab::sensitivity, header_row);
  cursor.sheet.heading("Sensitivity",
                       "Each input moves alone, over its range on the Inputs sheet. The NPV is against the "
                       "cheaper of on demand and reserved.");
  cursor.sheet.set_widths({42, 17, 12, 12, 18, 18, 17, 17});
  cursor.sheet.fit_to_pages(1, 1);
  write_tornado(cursor, sheets.layout());
  if (!risk) return;
  cursor.sheet.header(cursor.row++, {fmt::format("Monte Carlo, {} draws", risk->draws), ""});
  sheets.name("chance_buying_wins", Tab::sensitivity, cursor.row, 1);
  cursor.until_stale("Chance that buying wins", risk->chance_buying_wins, Measure::share);
  cursor.until_stale("NPV of buying: one draw in ten is below", risk->p10 / units::usd, Measure::usd);
  cursor.until_stale("The median", risk->p50 / units::usd, Measure::usd);
  cursor.until_stale("One draw in ten is above", risk->p90 / units::usd, Measure::usd);
  cursor.sheet.put(cursor.row, 0, "Only the simulator can draw these, so they turn stale when an input changes.",
                   {Look::note});
}

}  // namespace flopcast::core
