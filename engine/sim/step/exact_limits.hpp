#pragma once

#include "models/training/training_job.hpp"

namespace flopcast::core {

// These throw an InputError. The first needs no layout, so it can come before a search.
void refuse_if_too_many_for_exact(int gpus);
void refuse_if_too_large_for_exact(const TrainingJob& job);

}  // namespace flopcast::core
