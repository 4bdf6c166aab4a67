#pragma once
#include <string_view>

#include "models/hardware/gpu.hpp"

namespace flopcast::core {

enum class GpuMatch { same, other_memory, other_part };

// Compares the driver's name for a GPU with the scenario's part. A name that gives no model, such as "AMD Radeon
// Graphics", may be any.
GpuMatch match_gpu(std::string_view logged, const Gpu& gpu);

}  // namespace flopcast::core
