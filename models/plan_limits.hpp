#pragma once
#include <optional>
#include <string>
#include <vector>

#include "models/base/units.hpp"
#include "models/schema/part.hpp"

namespace flopcast::core {

struct PlanLimits {
  std::optional<Seconds> deadline;
  std::optional<Usd> max_capex;
  std::optional<Watts> max_power;
  std::vector<std::string> gpu_types;

  static const Record& record();
};

}  // namespace flopcast::core
