#pragma once
#include <optional>

#include "models/base/units.hpp"
#include "models/schema/part.hpp"

namespace flopcast::core {

struct Finance {
  Seconds horizon = 3 * units::year;

  static const Record& record();
};

}  // namespace flopcast::core
