#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "models/collectives/measured_sweep.hpp"

namespace flopcast::core {

// Each test in the output of nccl-tests or rccl-tests, whatever a launcher has mixed into it, or in nccl-tests' JSON.
// Throws InputError if there is none.
std::vector<MeasuredSweep> read_nccl_log(const std::string& path);
std::vector<MeasuredSweep> parse_nccl_log(std::string_view text, const std::string& path);

}  // namespace flopcast::core
