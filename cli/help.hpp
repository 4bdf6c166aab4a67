#pragma once
#include <string>
#include <vector>

#include "cli/command.hpp"

namespace flopcast::core {

std::string usage(const Command& command);
std::string command_help(const Command& command);
std::string program_help(const std::vector<Command>& commands);

}  // namespace flopcast::core
