#pragma once
#include <optional>

#include "models/base/units.hpp"
#include "models/schema/part.hpp"

namespace flopcast::core {

struct Facility {
  double pue = 1.3;

  static const Record& record();
};

}  // namespace flopcast::core
