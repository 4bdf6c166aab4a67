#include "models/demand/diurnal_profile.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace flopcast::core {
namespace {

double weekly_mean(const DiurnalProfile& profile) { return (5 + 2 * profile.weekend) / 7; }

}  // namespace

double DiurnalProfile::in_week(Seconds time) const {
  const double hour = std::fmod(std::floor(time / units::hour), 7 * 24);
  const double of_day = 1 + daily_swing * std::cos(2 * std::numbers::pi * (hour - peak_hour) / 24);
  return of_day * (hour < 5 * 24 ? 1 : weekend) / weekly_mean(*this);
}

double DiurnalProfile::weekly_peak() const { return (1 + daily_swing) * std::max(1.0, weekend) / weekly_mean(*this); }

double DiurnalProfile::growth(Seconds elapsed) const {
  return growth_per_year == 0 ? 1 : std::pow(1 + growth_per_year, std::min(elapsed / units::year, 10.0));
}

}  // namespace flopcast::core
