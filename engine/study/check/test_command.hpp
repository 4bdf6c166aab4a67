#pragma once
#include <string>
#include <string_view>

#include "engine/study/check/checked_test.hpp"

namespace flopcast::core {

// The mpirun line for a test. `environment` has NAME=VALUE words.
std::string test_command(const CheckedTest& test, std::string_view environment, std::string_view arguments);

}  // namespace flopcast::core
