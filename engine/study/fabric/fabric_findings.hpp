#pragma once
#include "engine/sim/core/context.hpp"
#include "models/base/finding.hpp"
#include "models/floor/fabric_bill.hpp"

namespace flopcast::core {

// Where the fabric that can be built is not the one that was asked for.
Findings design_findings(const Machine& machine, const FabricSummary& fabric);

// What a buyer should know before ordering it, though it works as asked.
Findings fabric_caveats(const Machine& machine, const FabricSummary& fabric);

// What the faults do to the fabric, whatever runs on it.
Findings fault_findings(const Machine& machine, Context& context);

}  // namespace flopcast::core
