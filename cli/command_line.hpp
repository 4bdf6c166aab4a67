#pragma once
#include <string>

#include "cli/command.hpp"

namespace flopcast::core {

// `words` follow the command's name. Throws InputError.
Arguments parse_command_line(const Command& command, const std::vector<std::string>& words);

}  // namespace flopcast::core
