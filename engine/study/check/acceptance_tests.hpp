#pragma once
#include <string>
#include <vector>

#include "engine/sim/core/context.hpp"
#include "engine/study/check/checked_test.hpp"

namespace flopcast::core {

struct Resolved;

// One to run on a new cluster.
struct AcceptanceTest {
  std::string purpose, command;
  int ranks = 0;
  Bandwidth expected;  // bus bandwidth at 8 GiB
  Allowance allowance;

  Bandwidth least() const { return allowance.least_share * expected; }
};

std::vector<AcceptanceTest> acceptance_tests(const Resolved& resolved, Context& context);

}  // namespace flopcast::core
