#pragma once
#include "engine/search/compare/comparison.hpp"

namespace flopcast::core {

// Why a design is not ranked, and what the ranking leaves out.
Findings comparison_findings(const Comparison& comparison);

}  // namespace flopcast::core
