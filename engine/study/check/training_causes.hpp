#pragma once
#include "engine/study/check/training_check.hpp"

namespace flopcast::core {

// Simulates the usual reasons for a slow step, and keeps those that the log states or that fit its time.
std::vector<TrainingCause> likely_training_causes(const Resolved& as_run, const LoggedRun& logged,
                                                  const CheckedRun& run, Context& context);

}  // namespace flopcast::core
