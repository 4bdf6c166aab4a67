#pragma once
#include <span>
#include <string>
#include <vector>

#include "models/schema/value.hpp"

namespace flopcast::core {

// The leaves of a tree, with dotted keys such as run.days.p50 and findings.0.code.
std::vector<Member> flattened(const Value& tree);

// Each leaf of a list's items as a column, in the order of first appearance.
struct FlatTable {
  std::vector<std::string> keys;
  std::vector<std::vector<Value>> columns;
};
FlatTable flat_table(const Value& rows);

// One line, with its newline. Text that a spreadsheet would run as a formula gets an apostrophe in front.
std::string csv_line(std::span<const Value> cells);
// A header of every key that any row has, then a line for each row.
std::string csv_rows(const Value& rows);
// A key,value line for each leaf.
std::string csv_pairs(const Value& tree);

}  // namespace flopcast::core
