#pragma once
#include <string>
#include <string_view>

#include "models/schema/value.hpp"

namespace flopcast::core {

// Allows comments and trailing commas. Every value's origin has `file`, its line, column and bytes. Throws InputError.
Value parse_json(std::string_view text, const std::string& file);
Value read_json(const std::string& path);
std::string json_text(const Value& value);

}  // namespace flopcast::core
