#pragma once
#include <string>
#include <vector>

#include "models/scenario/resolved.hpp"
#include "models/training/logged_run.hpp"

namespace flopcast::core {

// A key that the scenario gives one value and the log another.
struct LoggedDifference {
  std::string key;
  Value scenario, log;
};

// The scenario's training job, with whatever the log states in place of its own.
struct LoggedJob {
  Document document;
  std::vector<LoggedDifference> differences;

  std::string differences_text() const;  // "training.global_batch 512 (not 1024), ..."
};

// Throws InputError if the log is of another model or GPU, or neither gives the tokens of a step.
LoggedJob logged_job(const Resolved& resolved, const LoggedRun& run);

}  // namespace flopcast::core
