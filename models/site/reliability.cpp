#include "models/site/reliability.hpp"

#include "models/schema/declare.hpp"

namespace flopcast::core {

const Record& Reliability::record() {
  static const Record record =
      Declare<Reliability>()
          .field("failures_per_1000_node_days", &Reliability::failures_per_1000_node_days, "Node failure rate.")
          .field("restart_s", &Reliability::restart, "Time to restart.");
  return record;
}

}  // namespace flopcast::core
