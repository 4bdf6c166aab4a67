#pragma once
#include <algorithm>
#include <optional>
#include "models/base/units.hpp"

namespace flopcast::core {

// When equipment is held, in months from the start of the horizon.
struct HoldingPeriod {
  int start_month = 0;
  std::optional<int> end_month;
  std::optional<Seconds> age;  // at the start, of what is already owned

  bool owned() const { return age.has_value(); }
  // Anything but a purchase in month 0 that is kept to the horizon.
  bool dated() const { return start_month > 0 || end_month || owned(); }
  // Through the month that begins so many months in.
  bool held_in(int month) const { return start_month <= month && (!end_month || month < *end_month); }
  // How long, between two times.
  Seconds held_between(Seconds from, Seconds to) const {
    const Seconds end = end_month ? std::min(to, *end_month * units::month) : to;
    return std::max(Seconds{}, end - std::max(from, start_month * units::month));
  }

  auto operator<=>(const HoldingPeriod&) const = default;
};

}  // namespace flopcast::core
