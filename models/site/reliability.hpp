#pragma once
#include <optional>

#include "models/base/units.hpp"
#include "models/schema/part.hpp"

namespace flopcast::core {

struct Reliability {
  double failures_per_1000_node_days = 3.8;
  Seconds restart = 600 * units::second;

  static const Record& record();
};

}  // namespace flopcast::core
