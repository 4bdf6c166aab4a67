#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/io/table/cell_number.hpp"
#include "engine/io/table/table_rows.hpp"
#include "models/base/date_order.hpp"
#include "models/base/units.hpp"

namespace flopcast::core {

struct TableColumn {
  // The best first. Case, spaces, punctuation and a note in brackets do not count.
  std::vector<std::string> names;
  bool required = false;
  std::string called;                // in messages, if not by its first name
  std::optional<Seconds> time_unit;  // of a bare number, whatever the heading says
  bool holds_times = false;          // on the same clock as other such columns
  bool may_repeat = false;           // the first of two with one heading serves
};

struct TableOptions {
  std::vector<std::string> headings;   // for a file that turns out to have no header
  std::vector<std::string> free_text;  // headings of columns in which sacct may leave its delimiter
  std::string comment;                 // lines that begin so are skipped
  DecimalMark decimal_mark = DecimalMark::automatic;
  DateOrder date_order = DateOrder::automatic;
  std::string date_order_key;  // the setting for that, if there is one
};

inline constexpr std::size_t absent_column = std::string::npos;

struct TableLayout {
  Dialect dialect;
  int header_line = 0;  // 0 with no header
  std::vector<std::string> headings;
  std::vector<std::size_t> positions;  // of each wanted column among the headings
  std::size_t free_text = absent_column;
};

// Tries each likely delimiter on the first rows, and keeps the first row that names enough columns. Throws InputError.
TableLayout find_layout(const TableSource& source, const std::vector<TableColumn>& columns,
                        const TableOptions& options);

// Nothing but dashes and the like, or nothing at all.
bool is_empty_row(const std::vector<std::string_view>& cells);

}  // namespace flopcast::core
