#pragma once
#include <optional>

#include "models/base/units.hpp"
#include "models/schema/part.hpp"

namespace flopcast::core {

struct Demand {
  std::optional<double> utilization;

  static const Record& record();
};

}  // namespace flopcast::core
