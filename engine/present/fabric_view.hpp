#pragma once
#include "engine/present/chart.hpp"
#include "models/base/finding.hpp"

namespace flopcast::core {

// The devices of one tier that a view is of. With none it is of the whole fabric, and with one it shows the ports.
using FabricFocus = std::vector<int>;

struct FabricView {
  Chart chart;
  std::string name;  // of its focus
  std::string hint;  // what a click does
  // For each of the chart's nodes: where zooming in on it leads, and among ports what a click does instead.
  std::vector<FabricFocus> zooms;
  std::vector<ScenarioEdit> edits;
};

FabricView fabric_view(const FabricMap& map, const FabricFocus& focus);

// Whether a focus means the same devices in both.
bool wired_alike(const FabricMap& one, const FabricMap& other);

}  // namespace flopcast::core
