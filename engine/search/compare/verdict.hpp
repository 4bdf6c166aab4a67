#pragma once
#include "engine/search/compare/comparison.hpp"

namespace flopcast::core {

// Both designs must have a unit cost.
Verdict judge(const Compared& baseline, const Compared& rival);

// Both must have a cost per token.
FabricComparison compare_fabrics(const Compared& infiniband, const Compared& roce, Context& context);

}  // namespace flopcast::core
