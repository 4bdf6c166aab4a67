#pragma once
#include <optional>
#include <string_view>

namespace flopcast::core {

enum class DecimalMark { automatic, point, comma };

// A number read both ways. 1.234 has two readings; 1.5 and 1.234,5 have one each; 12 has the same one twice.
struct CellNumber {
  std::optional<double> with_point, with_comma;  // as the decimal mark
  std::string_view currency;                     // empty, "$" for any way to write dollars, or another's sign
  bool currency_first = false;

  bool ambiguous() const { return with_point && with_comma && *with_point != *with_comma; }
  // The mark that this cell proves the file to use, or `automatic`.
  DecimalMark proves() const;
};

// Reads 1,234.5, 1 234,5, 1'234, $27k, (500) for a negative, 15% and 1.5E+03.
std::optional<CellNumber> cell_number(std::string_view text);
// The sign or code of a currency other than dollars, anywhere in the text; empty if there is none.
std::string_view foreign_currency_in(std::string_view text);

}  // namespace flopcast::core
