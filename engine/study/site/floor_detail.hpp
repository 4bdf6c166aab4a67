#pragma once
#include <string>
#include <vector>

#include "models/floor/labels.hpp"

namespace flopcast::core {

enum class RackUse { nodes, spare_nodes, compute_fabric, storage, management };
constexpr auto names_of(RackUse) { return names("Nodes", "Spare nodes", "Compute fabric", "Storage", "Management"); }

struct RackedDevice {
  std::string name;
  RackUse use = RackUse::nodes;
  int lowest_unit = 0, rack_units = 0;
};

struct RackElevation {
  std::string name;
  int alike = 1;  // racks that it stands for
  Watts peak_power;
  std::vector<RackedDevice> devices;
};

struct RackSpot {
  std::string name;
  RackUse use = RackUse::nodes;  // of most of its height
  int line = 0;                  // of rows, across the blocks
  Metres x;
  Watts peak_power;
};

// A floor, to be drawn.
struct FloorDetail {
  std::vector<RackSpot> plan;
  std::vector<RackElevation> elevations;  // every rack of a small floor, or else the commonest kinds
};

FloorDetail study_floor_detail(const InstalledPool& installed);

}  // namespace flopcast::core
