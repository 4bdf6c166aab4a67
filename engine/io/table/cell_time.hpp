#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "engine/io/table/calendar_day.hpp"
#include "models/base/units.hpp"

namespace flopcast::core {

// Reads ISO 8601, 4/3/2026 2:05 PM, 04.03.2026, 4-Mar-26, March 4th, 2026, Wed Mar 4 14:05:00 UTC 2026 and the like.
// A trace has millions of times on a few hundred days, so each day is parsed once.
class DateReader {
 public:
  std::optional<CellTime> operator()(std::string_view text);

 private:
  std::string day_text_;
  std::unordered_map<std::string, std::optional<CalendarDay>> days_;
};

// Reads 1-02:03:04, 26:03:04, 03:04.500, "1 day, 2:03:04", 2h 30m and PT2H30M. A bare number is not a duration, and
// nor is 1:30, which could be minutes or seconds.
std::optional<Seconds> cell_duration(std::string_view text);
// For a word such as h, min or days.
std::optional<Seconds> time_unit(std::string_view word);

}  // namespace flopcast::core
