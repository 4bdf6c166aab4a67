#include "models/plan_limits.hpp"

#include "models/schema/declare.hpp"

namespace flopcast::core {

const Record& PlanLimits::record() {
  static const Record record =
      Declare<PlanLimits>()
          .field("deadline_days", &PlanLimits::deadline, "The run must end by then, nine times in ten.",
                 {.max = 36500, .positive = true})
          .field("max_capex_usd", &PlanLimits::max_capex, "The budget for buying.", {.positive = true})
          .field("max_kw", &PlanLimits::max_power, "IT nameplate power, after any cap and before PUE.",
                 {.positive = true})
          .field("gpu_types", &PlanLimits::gpu_types, "Catalog GPUs to choose among; the cluster's by default.");
  return record;
}

}  // namespace flopcast::core
