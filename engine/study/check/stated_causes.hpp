#pragma once
#include <optional>
#include <vector>

#include "engine/study/check/test_model.hpp"

namespace flopcast::core {

// The NICs that the log says a node uses, if they are fewer than the test should have.
std::optional<int> fewer_nics(const MeasuredSweep& sweep, const TestModel& model);

// What the log itself says that would slow this test.
std::vector<Cause> stated_causes(const MeasuredSweep& sweep, const TestModel& model, const CheckedTest& test);

}  // namespace flopcast::core
