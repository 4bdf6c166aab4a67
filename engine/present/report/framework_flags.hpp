#pragma once
#include <optional>
#include <string>

#include "models/training/training_job.hpp"

namespace flopcast::core {

struct FrameworkFlags {
  std::string framework, flags;
};

// The flags that run this job as it was simulated; none for a stack whose flags are not known. With `lean`, it fits in
// memory only with the stack's savings.
std::optional<FrameworkFlags> framework_flags(const TrainingJob& job, bool lean);

}  // namespace flopcast::core
