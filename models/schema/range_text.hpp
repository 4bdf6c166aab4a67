#pragma once
#include <string>

#include "models/schema/field.hpp"

namespace flopcast::core {

// For a number: "at least 1 and at most 400 Gb/s".
std::string range_of(const Field& field);

}  // namespace flopcast::core
