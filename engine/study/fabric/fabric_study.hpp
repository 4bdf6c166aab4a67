#pragma once
#include "engine/study/fabric/collective_study.hpp"
#include "engine/study/performance.hpp"
#include "models/floor/fabric_bill.hpp"

namespace flopcast::core {

// Neighbouring nodes or switches of one tier, drawn as one.
struct DeviceGroup {
  std::string name;
  int tier = 0;
};

struct CableGroup {
  int from = 0, to = 0, cables = 0;
  double load = 0;  // the share of the time for which the busiest of them is sending
};

struct FabricDetail {
  std::vector<DeviceGroup> devices;
  std::vector<CableGroup> cables;
  std::string traffic;  // what loads them
  CollectiveResult ring, tree;
};

// The loads are a training step's if there is one, and otherwise an all_to_all's.
FabricDetail study_fabric_detail(const FabricInput& input, const std::optional<Performance>& training,
                                 Context& context);

}  // namespace flopcast::core
