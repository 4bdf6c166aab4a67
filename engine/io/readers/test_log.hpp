#pragma once
#include <optional>
#include <string>
#include <vector>

#include "models/collectives/measured_sweep.hpp"
#include "models/fabric/discovered_fabric.hpp"
#include "models/serving/serving_benchmark.hpp"
#include "models/training/logged_run.hpp"

namespace flopcast::core {

// What was measured on a cluster. Only one of these is filled.
struct TestLog {
  std::vector<MeasuredSweep> collectives;
  std::vector<ServingBenchmark> serving;
  std::vector<LoggedRun> training;
  std::optional<DiscoveredFabric> fabric;
};

enum class LogKind { collectives, serving, training, fabric };

// The output of nccl-tests, a serving benchmark, a training job or ibnetdiscover, known by its words. One with none
// is taken for nccl-tests' rows. Throws InputError.
TestLog read_test_log(const std::string& path);
// Of a regular file, if it has any known words.
std::optional<LogKind> log_kind_of(const std::string& path);

}  // namespace flopcast::core
