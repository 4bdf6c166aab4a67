#pragma once

#include "engine/study/cost/cost_study.hpp"

namespace flopcast::core {

struct CostModel;

Findings cost_findings(const CostInput& input, const CostBasis& basis, const CostModel& model);

}  // namespace flopcast::core
