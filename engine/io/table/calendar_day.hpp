#pragma once
#include <optional>
#include <string_view>

#include "models/base/date_order.hpp"
#include "models/base/units.hpp"

namespace flopcast::core {

// Time since 1970 in UTC, read both ways. 03/04/2026 has two readings; 25/04/2026 has one; 2026-04-03 the same twice.
struct CellTime {
  std::optional<Seconds> day_first, month_first;
  bool year_may_lead = false;  // it begins NN/NN/NN, which is also a date with the year first

  // The order that this cell proves the file to use, or `automatic`.
  DateOrder proves() const;
};

struct CalendarDay {
  CellTime midnight;              // in the zone that the text names
  std::optional<bool> afternoon;  // if it says AM or PM
};

// Stands where a date had its time of day. Only after that can a sign begin a zone's offset.
inline constexpr char clock_mark = '\n';

std::optional<CalendarDay> calendar_day(std::string_view text);

}  // namespace flopcast::core
