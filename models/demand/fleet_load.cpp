#include "models/demand/fleet_load.hpp"

#include <cmath>

namespace flopcast::core {

double ServiceSize::gpus_for(double load) const {
  constexpr double rounding = 1e-6;
  return std::ceil(std::ceil(load * peak_gpus / replica_gpus - rounding) * replica_gpus - rounding);
}

double ServiceLoad::load_at(Seconds time_of_week, Seconds elapsed) const {
  return profile.growth(elapsed) * profile.in_week(time_of_week) / profile.weekly_peak();
}

}  // namespace flopcast::core
