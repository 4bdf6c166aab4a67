#pragma once
#include "engine/study/fabric/collective_study.hpp"
#include "engine/study/fabric/fabric_map.hpp"
#include "engine/study/performance.hpp"
#include "models/floor/fabric_bill.hpp"

namespace flopcast::core {

struct FabricDetail {
  std::shared_ptr<const FabricMap> map;
  std::string traffic;  // what loads it
  CollectiveResult ring, tree;
};

// The loads are a training step's if there is one, and otherwise an all_to_all's.
FabricDetail study_fabric_detail(const FabricInput& input, const std::optional<Performance>& training,
                                 std::span<const std::string> hosts, Context& context);

}  // namespace flopcast::core
