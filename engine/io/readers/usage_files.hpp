#pragma once
#include <vector>

#include "models/demand/measured_usage.hpp"

namespace flopcast::core {

inline constexpr std::size_t most_usage_files = 4096;

// Any mix of Prometheus' query_range answers, nvidia-smi logs and FOCUS bills, each known by its content. The price
// list may be empty. Throws InputError.
MeasuredUsage read_usage(const std::vector<FilePath>& files, const FilePath& price_list = {});

}  // namespace flopcast::core
