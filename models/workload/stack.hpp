#pragma once
#include "models/base/units.hpp"
#include "models/schema/part.hpp"

namespace flopcast::core {

// A training framework: what it fuses, overlaps and keeps in memory.
struct Stack : Part {
  static constexpr std::string_view catalog_kind = "stacks";
  int year = 2026;

  static const Record& record();
};

}  // namespace flopcast::core
