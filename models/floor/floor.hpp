#pragma once
#include <cmath>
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

// Where a device's cables end.
struct Socket {
  Metres x, y, height, below_tray;
  int place = 0;  // its rack's, which is one apart from another's only if they stand side by side
};

// With the slack that dressing it takes, which is an estimate. It passes through the side of a rack to the next, and
// otherwise goes along the trays above them.
inline Metres cable_length(const Socket& from, const Socket& to) {
  constexpr Metres slack = units::metre;
  const auto apart = [](Metres one, Metres other) { return std::abs((one - other) / units::metre) * units::metre; };
  return apart(from.x, to.x) + apart(from.y, to.y) + slack +
         (std::abs(from.place - to.place) <= 1 ? apart(from.height, to.height) : from.below_tray + to.below_tray);
}

// The inventory in racks, and the racks in rows. Rows stand in blocks, with a cross aisle between blocks.
struct Floor : Inventory {
  explicit Floor(const FloorInput& input);

  const Facility& facility;
  std::vector<Rack> racks;  // as they stand, up one row and down the next
  int nodes_per_rack = 0, rows = 0;
  Metres width, depth;
  std::vector<Socket> sockets;  // by device
};

}  // namespace flopcast::core
