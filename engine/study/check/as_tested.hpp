#pragma once

#include "models/collectives/measured_sweep.hpp"
#include "models/scenario/resolved.hpp"

namespace flopcast::core {

// The scenario's cluster, cut down to the GPUs that the log's test ran on.
Document as_tested(const Resolved& resolved, const MeasuredSweep& sweep);

}  // namespace flopcast::core
