#pragma once
#include <string>

#include "cli/invocation.hpp"

namespace flopcast::core {

// Each problem with its place, the line that it is on, and a caret.
std::string diagnostics(const InputError& error, const Invocation& invocation);

}  // namespace flopcast::core
