#include "models/site/facility.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "models/hardware/pool.hpp"
#include "models/schema/declare.hpp"
#include "models/site/node.hpp"

namespace flopcast::core {
namespace {

constexpr FieldRules pue_range{.min = 1, .max = 5}, rack_range{.min = 0.1, .max = 1e5};

// The catalog lists the simplest first.
Cooling simplest_cooling(const Pools& pools, Watts load, Reading& reading) {
  bool needs_liquid = false;
  for (const Pool* pool : pools) {
    load = std::max(load, node_peak_power(*pool));
    needs_liquid = needs_liquid || pool->gpu.server.needs_liquid;
  }
  Cooling cooling;
  for (const std::string& id : reading.library().catalog.ids(Cooling::catalog_kind)) {
    cooling = reading.part<Cooling>(id);
    if (cooling.rack_limit >= load && (cooling.liquid || !needs_liquid)) break;
  }
  return cooling;
}

}  // namespace

const Record& Cooling::record() {
  static const Record record =
      Declare<Cooling>()
          .field("pue", &Cooling::pue, "Facility power over IT power.", pue_range)
          .field("rack_kw", &Cooling::rack_limit, "The most heat that it takes from one rack.", rack_range)
          .field("liquid", &Cooling::liquid, "Liquid reaches the chips.")
          .field("usd_per_kw", &Cooling::price, "The plant, for each kW of IT nameplate power.", {.max = 1e6})
          .field("water_liters_per_kwh", &Cooling::litres_per_kwh, "Water used on site for each kWh of IT energy.",
                 {.max = 100});
  return record;
}

const Record& Facility::record() {
  static const Record record =
      Declare<Facility>()
          .field(
              "cooling", &Facility::cooling,
              "air, rear-door, direct-liquid or immersion. By default the first that can carry the node and rack_kw.",
              {.fallback = "air"})
          .field("pue", &Facility::pue, "Facility power over IT power; the cooling's by default.", pue_range)
          .field("rack_kw", &Facility::rack_limit, "Nameplate power that one rack takes; the cooling's by default.",
                 rack_range)
          .field("rack_units", &Facility::rack_units, "Usable height of a rack.", {.min = 1, .max = 100})
          .field("racks_per_row", &Facility::racks_per_row, "Racks between two cross aisles.", {.min = 1, .max = 1000})
          .field("row_pitch_metres", &Facility::row_pitch, "From one row to the next: a rack's depth and an aisle.",
                 {.min = 0.5, .max = 100})
          .field("feeds", &Facility::feeds, "Independent feeds to each rack. Of two or more, any one may be lost.",
                 {.min = 1, .max = 8})
          .field("feed_volts", &Facility::feed_voltage, "Between the phases of a three-phase circuit.",
                 {.min = 100, .max = 1000})
          .field("breaker_amps", &Facility::breaker, "Rating of one circuit's breaker.", {.min = 1, .max = 2000})
          .field("breaker_derating", &Facility::breaker_derating,
                 "The share of that which a continuous load may draw: 0.8 under the US code, and 1 for a fully rated "
                 "breaker.",
                 {.min = 0.1, .max = 1})
          .field("circuits_per_feed", &Facility::circuits_per_feed,
                 "Circuits that each feed brings to a rack, which then limit rack_kw. By default as many as the rack "
                 "needs.",
                 {.min = 1, .max = 100})
          .field("site_kw", &Facility::site_limit,
                 "IT nameplate power that the site can feed, after any cap and before PUE. No limit by default.",
                 {.max = 1e9, .positive = true, .primary = true})
          .field("site_racks", &Facility::site_racks, "Racks that the site has room for. No limit by default.",
                 {.min = 1, .max = 1e7})
          .field("carbon_kg_per_kwh", &Facility::carbon_kg_per_kwh, "CO2 from the grid; the catalog's by default.",
                 {.max = 10, .from_catalog = true});
  return record;
}

void Facility::expand(Value& fields, Reading& reading) { reading.fill_from_catalog(fields, "grids"); }

void Facility::fit_to(const Pools& pools, Reading& reading) {
  if (!cooling) cooling = simplest_cooling(pools, rack_limit, reading);
  if (pue == 0) pue = cooling->pue;
  if (rack_limit == Watts{}) rack_limit = cooling->rack_limit;
  if (circuits_per_feed) rack_limit = std::min(rack_limit, *circuits_per_feed * power_per_circuit());
}

Watts Facility::power_per_circuit() const {
  return std::max(1, feeds - 1) * std::numbers::sqrt3 * feed_voltage * breaker * breaker_derating;
}

int Facility::circuits_for(Watts rack_load) const {
  return static_cast<int>(std::clamp(std::ceil(rack_load / power_per_circuit() - 1e-9), 1.0, 1e6));
}

std::string_view Facility::rack_limit_key() const {
  return circuits_per_feed && rack_limit >= *circuits_per_feed * power_per_circuit() ? "circuits_per_feed" : "rack_kw";
}

}  // namespace flopcast::core
