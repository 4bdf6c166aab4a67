#include <algorithm>
#include <cmath>

#include "engine/io/workbook/model_sheets.hpp"
#include "engine/io/workbook/workbook.hpp"
#include "engine/io/writers/csv_writer.hpp"
#include "models/base/numbers.hpp"

namespace flopcast::core {
namespace {

constexpr int columns_on_a_page = 10;

std::string format_of_column(std::string_view key, const std::vector<Value>& values) {
  double largest = 0;
  bool whole = true, switches = false;
  for (const Value& value : values) {
    if (value.is(Value::Type::text)) return {};
    switches = switches || value.is(Value::Type::flag);
    largest = std::max(largest, std::abs(value.number()));
    whole = whole && value.number() == std::floor(value.number());
  }
  if (switches) return number_format_of(Measure::flag);
  if (key.find("usd") != key.npos) return number_format_of(largest < 1000 ? Measure::price : Measure::usd);
  if (whole || largest >= 1000) return number_format_of(Measure::count);
  return largest < 0.01 ? "General" : number_format_of(largest < 10 ? Measure::factor : Measure::number);
}

}  // namespace

void write_workbook(const std::string& path, const Answer& answer) {
  const Value* listed = answer.data.find(answer.rows_key);
  const FlatTable grid = flat_table(listed != nullptr ? *listed : Value::list({answer.data}));
  Spreadsheet file(answer.title);
  Sheet sheet = file.add_sheet("Results");
  sheet.heading(answer.title,
                "Simulated values, which do not recalculate. For a live model of one row, use simulate --workbook.");
  for (int column = 0; column < count_of(grid.keys); ++column) {
    const std::string& key = grid.keys[column];
    const std::vector<Value>& values = grid.columns[column];
    const CellStyle style{Look::plain, format_of_column(key, values)};
    std::size_t width = std::max<std::size_t>(key.size() + 2, 14);
    int row = header_row;
    sheet.header(row, {key}, style.number_format.empty() ? 1 : 0, column);
    for (const Value& value : values) {
      sheet.put(++row, column, value, style);
      width = std::max(width, value.text().size());
    }
    sheet.set_widths({static_cast<double>(std::min<std::size_t>(width, 60) + 2)}, column);
  }
  sheet.freeze(header_row + 1, 1);
  sheet.fit_to_pages(1 + count_of(grid.keys) / columns_on_a_page);
  if (!grid.keys.empty()) sheet.filter(header_row, count_of(grid.columns.front()), count_of(grid.keys));
  file.save(path);
}

}  // namespace flopcast::core
