#pragma once
#include "engine/search/compare/comparison.hpp"

namespace flopcast::core {

// What the rival saves or adds in dollars, in days and for each unit of work, and whether that is too close to call.
std::string verdict_text(const Verdict& verdict, CostMetric metric);
// The slowdown and the prices at which the answer would flip.
std::string flip_text(const FabricComparison& fabrics);

// "73%", but never a certainty.
std::string chance_text(double chance);
// These are sentences. The first begins with a space, and is empty where the chance leaves nothing to settle.
std::string evidence_text(const std::string& evidence, double chance);
std::string odds_text(const Verdict& verdict);

}  // namespace flopcast::core
