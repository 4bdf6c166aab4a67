#pragma once
#include <span>
#include <string>
#include <vector>

#include "engine/study/check/test_model.hpp"

namespace flopcast::core {

// A test of the log, with all that is known of it.
struct TestEvidence {
  const MeasuredSweep* sweep;
  TestModel model;
  CheckedTest test;
};

// Under its allowance at large sizes, or collapsed at more than one of them.
bool is_slow(const CheckedTest& test);

struct Diagnosis {
  std::vector<std::string> observations;  // sentences: what narrowed the causes down
  std::vector<Cause> causes;              // the likeliest first
};

// The causes that fit what the log states, the shape of this test's curve, and the log's other tests. `design` is the
// whole cluster.
Diagnosis diagnose(const TestEvidence& slow, std::span<const TestEvidence> log, const Cluster& design);

}  // namespace flopcast::core
