#pragma once
#include <string_view>

namespace flopcast::core {

std::string_view program_version();
inline constexpr int scenario_format_version = 1;

}  // namespace flopcast::core
