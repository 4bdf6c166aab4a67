#pragma once
#include <vector>

#include "models/floor/inventory.hpp"
#include "models/site/facility.hpp"

namespace flopcast::core {

inline constexpr Metres rack_width = 0.6 * units::metre;

struct FloorInput {
  const Machine& machine;
  const Facility& facility;
  int spare_nodes = 0;
  Shelves shelves;
  std::optional<StorageTraffic> storage_network;
};

struct Rack {
  int nodes = 0;
  int units_from_bottom = 0, units_from_top = 0;  // servers fill it upwards, and switches downwards
  int height = 0;
  Watts peak_power;
  double centre = 0;  // as equipment's
  int row = 0, place = 0;
  Metres x, y;
};

// The inventory in racks, and the racks in rows. Rows stand in blocks, with a cross aisle between blocks.
struct Floor : Inventory {
  explicit Floor(const FloorInput& input);

  const Facility& facility;
  std::vector<Rack> racks;  // as they stand, up one row and down the next
  int nodes_per_rack = 0, rows = 0;
  Metres width, depth;

  // With the slack that dressing it takes.
  Metres cable_length(int from_device, int to_device) const;
};

}  // namespace flopcast::core
