#include <fmt/core.h>
#include <algorithm>
#include <array>
#include <functional>
#include "engine/io/workbook/sheet_cursor.hpp"
#include "models/base/format.hpp"
#include "models/base/numbers.hpp"

namespace flopcast::core {
namespace {

constexpr std::array table_rent_changes = {-0.4, -0.2, -0.1, 0.0, 0.1, 0.2, 0.4};
constexpr std::array table_utilizations = {0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0};

struct GridCell {
  std::string formula;
  std::optional<double> value;
};

// A table with rents across and utilization down. Its headings are inputs in the first, and follow that in the others.
int write_grid(Cursor& cursor, const ModelLayout& layout, const std::string& title, std::optional<int> first,
               const std::function<GridCell(int row, int column)>& cell_at) {
  const int top = cursor.row + 1;
  cursor.sheet.band(top - 1, title, 1 + count_of(table_rent_changes));
  const auto heading = [&](int row, int column, double value, const char* format) {
    if (!first) return cursor.sheet.put(top + row, column, value, {Look::input, format});
    cursor.sheet.formula(top + row, column, fmt::format("{}{}", column_letters(column), *first + row + 1), value,
                         {Look::note, format});
  };
  cursor.sheet.put(top, 0, "Utilization, down; a change in all rents, across", {Look::note});
  for (int column = 0; column < count_of(table_rent_changes); ++column)
    heading(0, column + 1, table_rent_changes[column], "+0%_);-0%_);0%_)");
  for (int row = 0; row < count_of(table_utilizations); ++row) {
    heading(row + 1, 0, table_utilizations[row], "0%_)");
    for (int column = 0; column < count_of(table_rent_changes); ++column) {
      const GridCell cell = cell_at(row, column);
      cursor.sheet.formula(top + 1 + row, column + 1, cell.formula, cell.value ? Value(*cell.value) : Value("none"),
                           {Look::plain, layout.reported_format(Measure::usd)});
    }
  }
  cursor.row = top + count_of(table_utilizations) + 2;
  return top;
}

}  // namespace

void write_rent_table(ModelSheets& sheets) {
  const ModelLayout& layout = sheets.layout();
  const Ledger& book = sheets.book();
  const std::vector<NpvPlane>& planes = sheets.model().analysis->planes;
  const LineId utilization = sheets.model().inputs.utilization;
  Cursor cursor(sheets, Tab::rents, header_row);
  cursor.sheet.heading(
      "Rent against utilization",
      "The NPV of buying, which follows every input. In brackets, renting wins. The yellow headings can be changed.");
  cursor.sheet.set_widths({46, 19, 19, 19, 19, 19, 19, 19});
  cursor.sheet.fit_to_pages(1, 1);
  sheets.name("npv_at_lowest_rent_and_utilization", Tab::rents, header_row + 2, 1);
  const int top = header_row + 1, height = count_of(table_utilizations) + 3,
            slopes = top + height * (1 + count_of(planes));
  const auto value_at = [&](const NpvPlane& plane, int row, int column) -> std::optional<double> {
    const double rent = table_rent_changes[column], busier = table_utilizations[row] - book.value(utilization);
    if (!book.figure(plane.now)) return std::nullopt;
    return (book.value(plane.now) + rent * book.value(plane.per_rent) +
            busier * (book.value(plane.per_utilization) + rent * book.value(plane.per_both))) /
           layout.currency().rate;
  };
  write_grid(cursor, layout, "Against the cheapest way to rent", std::nullopt, [&](int row, int column) {
    std::vector<std::string> cells;
    std::optional<double> least;
    for (const NpvPlane& plane : planes) {
      cells.push_back(fmt::format("{}{}", column_letters(column + 1), top + row + 2 + height * (1 + count_of(cells))));
      if (const std::optional<double> own = value_at(plane, row, column)) least = std::min(*own, least.value_or(*own));
    }
    return GridCell{fmt::format(R"(IF(COUNT({0})=0,"none",MIN({0})))", joined(cells, ",")), least};
  });
  for (int i = 0; i < count_of(planes); ++i) {
    write_grid(cursor, layout, fmt::format("Against {}", phrase_of(planes[i].rental)), top, [&](int row, int column) {
      return GridCell{fmt::format(R"(IF(ISNUMBER($B${0}),$B${0}+{1}*$C${0}+($A{2}-{3})*($D${0}+{1}*$E${0}),"none"))",
                                  slopes + i + 1, fmt::format("{}${}", column_letters(column + 1), top + 1),
                                  top + row + 2, layout.reference(utilization)),
                      value_at(planes[i], row, column)};
    });
  }
  cursor.sheet.header(cursor.row++,
                      {"The NPV is linear in each", "Now", "Rents doubled", "100 points busier", "Both, beyond that"});
  for (const NpvPlane& plane : planes) {
    cursor.sheet.put(cursor.row, 0, title_of(plane.rental));
    int column = 0;
    for (const LineId id : {plane.now, plane.per_rent, plane.per_utilization, plane.per_both})
      show(cursor.sheet, cursor.row, ++column, layout, id);
    ++cursor.row;
  }
}

}  // namespace flopcast::core
