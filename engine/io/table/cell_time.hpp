#pragma once
#include <optional>
#include <string_view>

#include "models/base/choice.hpp"
#include "models/base/units.hpp"

namespace flopcast::core {

enum class DateOrder { automatic, day_first, month_first };
constexpr auto names_of(DateOrder) { return names("auto", "day-first", "month-first"); }

// Time since 1970 in UTC, read both ways. 03/04/2026 has two readings; 25/04/2026 has one; 2026-04-03 the same twice.
struct CellTime {
  std::optional<Seconds> day_first, month_first;
  bool year_may_lead = false;  // it begins NN/NN/NN, which is also a date with the year first

  // The order that this cell proves the file to use, or `automatic`.
  DateOrder proves() const;
};

// Reads ISO 8601, 4/3/2026 2:05 PM, 04.03.2026, 4-Mar-26, March 4th, 2026, Wed Mar 4 14:05:00 UTC 2026 and the like.
std::optional<CellTime> cell_time(std::string_view text);

// Reads 1-02:03:04, 26:03:04, 03:04.500, "1 day, 2:03:04", 2h 30m and PT2H30M. A bare number is not a duration, and
// nor is 1:30, which could be minutes or seconds.
std::optional<Seconds> cell_duration(std::string_view text);
// For a word such as h, min or days.
std::optional<Seconds> time_unit(std::string_view word);

}  // namespace flopcast::core
