#pragma once
#include <vector>

#include "engine/study/check/acceptance_tests.hpp"
#include "engine/study/check/checked_test.hpp"
#include "models/base/finding.hpp"
#include "models/collectives/measured_sweep.hpp"

namespace flopcast::core {

struct CheckResult {
  bool has_log = false;
  std::vector<CheckedTest> tests;
  std::vector<AcceptanceTest> to_run;  // with no log
  Findings findings;
};

// Throws InputError if the log has nothing to judge.
CheckResult study_check(const Resolved& resolved, const std::vector<MeasuredSweep>& log, Context& context);

}  // namespace flopcast::core
