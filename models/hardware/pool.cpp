#include "models/hardware/pool.hpp"

#include <fmt/format.h>
#include "models/hardware/host_pattern.hpp"
#include "models/schema/declare.hpp"

namespace flopcast::core {

const Record& Pool::record() {
  constexpr double latest_month = 1200;
  static const Record record =
      Declare<Pool>()
          .field("gpu", &Pool::gpu, "The GPU, such as \"h100-sxm\".", {.required = true, .primary = true})
          .field(
              "gpus", &Pool::gpus,
              "How many GPUs. Required, except that a scenario that only serves gets the nodes that its service needs.",
              {.min = 1, .max = most_gpus, .primary = true})
          .field("name", &Pool::name, "What jobs and reports call this pool; its GPU's id by default.")
          .field("age_months", &Pool::age, "For a pool that you already own, and so do not pay for: its age.",
                 {.max = 240})
          .field("market_value_usd", &Pool::market_value,
                 "What a pool that you own would fetch today; from its price and its generation's age by default.",
                 {.max = 1e12})
          .field("start_month", &Pool::start_month, "When it is bought, in months from the start.",
                 {.max = latest_month})
          .field("end_month", &Pool::end_month, "When it is sold; at the horizon by default.",
                 {.min = 1, .max = latest_month})
          .field("gpus_per_node", &Pool::gpus_per_node, "The server's by default.", {.min = 1, .max = 72})
          .field("scale_up_domain", &Pool::scale_up_domain,
                 "GPUs that share NVLink or its like; the server's by default.", {.min = 1, .max = 1024})
          .field("power_cap_w", &Pool::power_cap, "A limit on each GPU, which trades speed for watts.",
                 {.min = 1, .max = 1e5})
          .field("host_names", &Pool::host_names,
                 "What its nodes are called, such as \"gpu{node:001}\" or \"r{rack:01}-n{slot:01}\". After a colon "
                 "stands the first number, as it is written. By default node0, node1 and so on, after the pool's name "
                 "in a further pool.")
          .field("fabric", &Pool::fabric, "The compute network.", {.shorthand = "transport"});
  return record;
}

void Pool::finish(Reading& reading) {
  Machine::finish(reading);
  try {
    if (!host_names.empty()) HostPattern::check(host_names);
  } catch (const InputError& error) {
    reading.refuse("host_names", error.problems().front().message);
  }
  if (end_month && *end_month <= start_month) {
    reading.refuse("end_month", fmt::format("{} is not after start_month, {}. Raise it.", *end_month, start_month));
  }
  if (owned() && start_month > 0) {
    reading.refuse("start_month",
                   "cannot stand beside age_months, which is for a pool that you own today. Remove one.");
  }
  if (market_value && !owned()) {
    reading.refuse("market_value_usd", "is for a pool that you already own. Give its age_months too.");
  }
}

std::string pool_key(int index) { return index == 0 ? "cluster" : fmt::format("pools.{}", index - 1); }

GpusAndNodes most_held(const Pools& pools) {
  GpusAndNodes most;
  for (const Pool* newest : pools) {
    GpusAndNodes held;
    for (const Pool* pool : pools) {
      if (pool->held_in(newest->start_month)) held = {held.gpus + pool->gpus, held.nodes + pool->nodes()};
    }
    if (held.gpus > most.gpus) most = held;
  }
  return most;
}

}  // namespace flopcast::core
