#pragma once
#include <string>
#include <string_view>

#include "models/schema/value.hpp"

namespace flopcast::core {

// JSON that reads as `wanted`, and keeps as much of `text` as it can, and all comments outside removed values.
std::string patched_json(std::string_view text, const Value& wanted);

}  // namespace flopcast::core
