#pragma once

#include "engine/study/cost/cost_study.hpp"

namespace flopcast::core {

Findings cost_findings(const CostInput& input, const CostModel& model);

}  // namespace flopcast::core
