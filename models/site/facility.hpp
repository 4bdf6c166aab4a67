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
  int racks_per_row = 24;
  Metres row_pitch = 2.4 * units::metre;
  int feeds = 2;
  Volts feed_voltage = 415 * units::volt;
  Amperes breaker = 60 * units::ampere;
  double breaker_derating = 0.8;
  std::optional<int> circuits_per_feed;
  std::optional<Watts> site_limit;
  std::optional<int> site_racks;
  double carbon_kg_per_kwh = 0;

  // What a rack may draw for each circuit that its feeds have, with one of several feeds lost.
  Watts power_per_circuit() const;
  int circuits_for(Watts rack_load) const;  // on each feed
  // The key that sets `rack_limit`.
  std::string_view rack_limit_key() const;

  static const Record& record();
  static void expand(Value& fields, Reading& reading);
  void fit_to(const std::vector<const Pool*>& pools, Reading& reading);
};

}  // namespace flopcast::core
