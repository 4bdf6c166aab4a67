#pragma once

#include <string>
#include <utility>
#include <vector>

#include "engine/present/page.hpp"
#include "engine/sim/step/step_result.hpp"

namespace flopcast::core {

// Which links set the pace of each kind of traffic between domains, and why. A name may be empty if there is only one.
Table binding_links_table(const std::vector<std::pair<std::string, const StepResult*>>& steps);

Value binding_links_data(const StepResult& step);

}  // namespace flopcast::core
