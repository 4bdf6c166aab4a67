#pragma once
#include "models/finance/cost_model.hpp"

namespace flopcast::core {

struct Scenario;

Findings cost_findings(const Scenario& scenario, const CostModel& model);

}  // namespace flopcast::core
