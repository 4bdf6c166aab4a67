#pragma once
#include <optional>
#include <string>
#include <string_view>

#include "models/base/units.hpp"

namespace flopcast::core {

// The form in which headings are compared: letter case, spaces and punctuation do not count.
std::string heading_key(std::string_view heading);
// Up to any bracket.
std::string_view without_note(std::string_view heading);

// What a heading says of its column's numbers, as in "Runtime (h)", DurationHours or "Unit price (k€)".
struct HeadingUnit {
  std::optional<Seconds> time;
  std::string_view foreign_currency;
  double scale = 1;
};
// `name` is the column's name that the heading matched, which has its words apart.
HeadingUnit unit_in_heading(std::string_view heading, std::string_view name);

}  // namespace flopcast::core
