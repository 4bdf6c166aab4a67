#pragma once
#include <memory>

#include "models/collectives/published_sweep.hpp"

namespace flopcast::core {

// The nccl-tests curves that are compiled into the program.
std::shared_ptr<const PublishedSweeps> read_published_sweeps();

}  // namespace flopcast::core
