#include "models/scenario/plan_limits.hpp"

#include <fmt/core.h>

#include "models/schema/declare.hpp"

namespace flopcast::core {

const Record& PlanLimits::record() {
  using P = PlanLimits;
  static const Record record =
      Declare<P>()
          .field("deadline_days", &P::deadline, "The run must end by then, with the chance in confidence.",
                 {.max = 36500, .positive = true, .primary = true})
          .field("confidence", &P::confidence,
                 "The chance that a planned time is met, given failures and the model's error.",
                 {.min = 0.5, .max = 0.999})
          .field("max_capex_usd", &P::max_capex, "The budget for buying.", {.positive = true, .primary = true})
          .field("max_kw", &P::max_power, "IT nameplate power, after any cap and before PUE.",
                 {.positive = true, .primary = true})
          .field("max_wait_hours", &P::max_wait, "The longest that 95% of the other jobs may wait.", {.max = 1e6})
          .field("objective", &P::objective,
                 "The lowest present cost of owning, the earliest finish, or the most tokens a day. By default "
                 "cheapest with a deadline or a limit on waits, and otherwise fastest, or most-work without a model.")
          .field("min_gpus", &P::min_gpus, "The smallest cluster to consider.", {.min = 1, .max = most_gpus})
          .field("max_gpus", &P::max_gpus, "The largest. By default the limits decide.", {.min = 1, .max = most_gpus})
          .field("gpu_types", &P::gpu_types, "GPUs to choose among; the cluster's by default.", {.primary = true})
          .field("transports", &P::transports,
                 "Transports to choose among. By default the cluster's if it names one, or infiniband and roce.")
          .field("oversubscription_ratios", &P::oversubscriptions,
                 "Ratios to try; by default the cluster's, or 1, 2 and 4.", {.min = 1, .max = 256})
          .field("storage_kinds", &P::storage_kinds,
                 "Storage to try; by default the cluster's, or those of lustre, local-nvme, nfs and object that suit "
                 "the size.")
          .field("cooling_kinds", &P::coolings,
                 "Cooling to try; by default the cluster's, or air, rear-door and direct-liquid.")
          .field("precisions", &P::precisions,
                 "Precisions that the model may be trained in; by default only training.precision.")
          .field("purchase_months", &P::purchase_months,
                 "When pools may be added to those that the scenario has; by default every six months, up to a year "
                 "before the horizon.",
                 {.max = 83})
          .field("max_purchases", &P::max_purchases, "How many pools may be added, beside any that replace old ones.",
                 {.min = 1, .max = 8})
          .field("growth_per_year", &P::growth_per_year,
                 "0.3 plans for 30% more each year than the work of today's demand.utilization.",
                 {.min = -0.9, .max = 10});
  return record;
}

void PlanLimits::finish(Reading& reading) {
  if (max_gpus != 0 && max_gpus < min_gpus) {
    reading.refuse("max_gpus", fmt::format("{} is less than min_gpus, {}. Raise it.", max_gpus, min_gpus));
  }
}

}  // namespace flopcast::core
