#pragma once
#include <optional>

#include <vector>
#include "models/base/units.hpp"
#include "models/schema/part.hpp"

namespace flopcast::core {

struct Pool;

struct Cooling : Part {
  static constexpr std::string_view catalog_kind = "cooling";
  double pue = 1.5;
  Watts rack_limit = 40 * units::kilowatt;
  bool liquid = false;  // reaches the chips
  UsdPerWatt price;
  double litres_per_kwh = 0;

  static const Record& record();
};

// `fit_to` fills whatever was left open.
struct Facility {
  std::optional<Cooling> cooling;
  double pue = 0;
  Watts rack_limit;
  int rack_units = 42;
  std::optional<Watts> site_limit;
  std::optional<int> site_racks;
  double carbon_kg_per_kwh = 0;

  static const Record& record();
  static void expand(Value& fields, Reading& reading);
  void fit_to(const std::vector<const Pool*>& pools, Reading& reading);
};

}  // namespace flopcast::core
