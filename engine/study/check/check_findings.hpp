#pragma once
#include <span>

#include "engine/study/check/diagnosis.hpp"
#include "models/base/finding.hpp"

namespace flopcast::core {

// "all_reduce on 2 groups of 8 GPUs"
std::string test_name(const CheckedTest& test);
// What is wrong with a test whatever its speed.
void assess_run(const MeasuredSweep& sweep, Findings& findings);
// `diagnosis` is empty unless the test is slow.
void assess_speed(const TestEvidence& evidence, const Diagnosis& diagnosis, Findings& findings);
// Whether the log is from the cluster that the scenario describes.
void assess_match(const Cluster& cluster, std::span<const TestEvidence> log, Findings& findings);

}  // namespace flopcast::core
