#pragma once
#include "engine/study/comparison.hpp"

namespace flopcast::core {

// "RoCE saves $1.2M and adds 0.4 days; each trained token costs 3.1% less", then whether that is too close to call.
std::string verdict_text(const Verdict& verdict, Yardstick yardstick);
// The slowdown and the prices at which the answer would flip.
std::string flip_text(const FabricDuel& duel);

}  // namespace flopcast::core
