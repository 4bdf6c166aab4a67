#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "models/collectives/measured_sweep.hpp"

namespace flopcast::core::nccl {

bool starts_as_json(std::string_view text);
// What nccl-tests writes with -J, or a list of such. Throws InputError.
std::vector<MeasuredSweep> parse_json_report(std::string_view text, const std::string& path);

}  // namespace flopcast::core::nccl
