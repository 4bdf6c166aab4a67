#pragma once
#include "models/base/choice.hpp"

namespace flopcast::core {

// How to read 03/04/2026.
enum class DateOrder { automatic, day_first, month_first };
constexpr auto names_of(DateOrder) { return names("auto", "day-first", "month-first"); }

}  // namespace flopcast::core
