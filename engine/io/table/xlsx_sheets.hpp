#pragma once
#include <string>
#include <vector>
#include "engine/io/table/table_rows.hpp"

namespace flopcast::core {

inline constexpr std::size_t most_workbook_bytes = std::size_t{16} << 20;  // packed, unpacked, and as text

// The visible sheets of an Excel workbook as CSV, a line for each row. A number keeps the percent or currency sign that
// its format shows. Throws InputError.
std::vector<TableSource> sheets_of_workbook(const std::string& path);

}  // namespace flopcast::core
