#pragma once
#include <optional>
#include <string>

#include "models/training/training_job.hpp"

namespace flopcast::core {

struct FrameworkFlags {
  std::string framework, release;
  std::string environment;  // NAME=VALUE words
  std::string flags;
  std::string not_set;  // what was simulated and has no flag; usually nothing
};

// The flags that run this job as it was simulated. None for a stack whose flags are not known, or a layout that its
// framework refuses. With `lean`, the job fits in memory only with the stack's savings.
std::optional<FrameworkFlags> framework_flags(const TrainingJob& job, bool lean);

// For people.
std::string flags_text(const FrameworkFlags& flags);

}  // namespace flopcast::core
