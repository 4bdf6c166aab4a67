#pragma once
#include "engine/present/page.hpp"
#include "models/fabric/fabric_bill.hpp"

namespace flopcast::core {

struct Resolved;

// The fabric command's answer: the report's Fabric page and section alone.
Answer fabric_answer(const Resolved& resolved, const FabricSummary& fabric, const Findings& findings);

}  // namespace flopcast::core
