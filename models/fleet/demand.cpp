#include "models/fleet/demand.hpp"

#include "models/schema/declare.hpp"

namespace flopcast::core {

const Record& Demand::record() {
  static const Record record =
      Declare<Demand>().field("utilization", &Demand::utilization, "Allocated over owned GPU-hours.",
                              {.max = 1, .positive = true, .primary = true});
  return record;
}

}  // namespace flopcast::core
