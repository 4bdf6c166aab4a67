#pragma once
#include <optional>

#include "models/base/units.hpp"
#include "models/schema/part.hpp"

namespace flopcast::core {

struct Storage {
  Bytes capacity;

  static const Record& record();
};

}  // namespace flopcast::core
