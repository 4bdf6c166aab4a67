#pragma once
#include <string>

#include "models/schema/field.hpp"

namespace flopcast::core {

// Every key of the format, in Markdown.
std::string scenario_reference(const Record& scenario);
// The same as a list of section, key, takes, default and meaning.
Value scenario_keys(const Record& scenario);

}  // namespace flopcast::core
