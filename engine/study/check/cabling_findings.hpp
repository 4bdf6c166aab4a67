#pragma once
#include "engine/study/check/cabling_check.hpp"

namespace flopcast::core {

// An error fails the check.
Severity severity_of(CablingFaultKind kind);
// "2 missing cables"
std::string counted_faults(CablingFaultKind kind, int count);

// One for each kind of fault that was found, with its remedy.
Findings cabling_findings(const CablingCheck& check);

}  // namespace flopcast::core
