#pragma once
#include "engine/study/fabric/collective_study.hpp"
#include "models/collectives/measured_sweep.hpp"

namespace flopcast::core {

struct Resolved;

// A test fails below this share of the predicted rate. Healthy clusters of one design differ by up to a fifth.
inline constexpr double least_healthy_share = 0.8;

struct CheckedPoint {
  Bytes size;
  Seconds measured, predicted;
  Bandwidth measured_bus, predicted_bus;
};

struct CheckedTest {
  Collective collective = Collective::all_reduce;
  int ranks = 0, nodes = 0;
  std::vector<CheckedPoint> points;
  double share = 1;   // measured over predicted speed: the median at large sizes
  bool large = true;  // false if the test stops short of the sizes that show bandwidth
};

// One to run on a new cluster.
struct AcceptanceTest {
  std::string purpose, command;
  int ranks = 0;
  Bandwidth expected;
};

struct CheckResult {
  std::vector<CheckedTest> tests;
  std::vector<AcceptanceTest> to_run;  // with no log
  Findings findings;
};

CheckResult study_check(const Resolved& resolved, const std::vector<MeasuredSweep>& log, Context& context);

}  // namespace flopcast::core
