#pragma once
#include <string>
#include <string_view>

#include "models/base/units.hpp"

namespace flopcast::core {

struct Unit {
  Dimension dimension;
  double size = 1;  // in base units
  std::string label;
};

// The unit that a key's suffix names: read_gb_s, price_usd, electricity_usd_per_kwh. None for a plain number.
Unit unit_of_key(std::string_view key);

// Reads "50 GB/s", "$27,000", "15T", "80%" or "4:1" as a number of `unit`. Throws an InputError without a key.
double read_quantity(std::string_view text, const Unit& unit);

}  // namespace flopcast::core
