#pragma once
#include "models/base/units.hpp"

namespace flopcast::core {

// How demand moves with the day, the week and the years. Time counts from midnight before a Monday.
struct DiurnalProfile {
  double daily_swing = 0;
  int peak_hour = 14;
  double weekend = 1;
  double growth_per_year = 0;

  // The level through the hour that holds `time`. Its mean over a week is 1.
  double in_week(Seconds time) const;
  double weekly_peak() const;
  // Growth stops after ten years, so that it stays finite while a long queue drains.
  double growth(Seconds elapsed) const;
  auto operator<=>(const DiurnalProfile&) const = default;
};

}  // namespace flopcast::core
