#pragma once
#include "engine/search/grid.hpp"

namespace flopcast::core {

// Cut at the commas that are outside quotes and brackets. Messages name `option`.
std::vector<std::string> listed_values(std::string_view text, const std::string& option);

// KEY=A,B as --vary takes it. Commas inside brackets, braces and quotes do not part values. Throws InputError.
Variation parse_variation(std::string_view text);

}  // namespace flopcast::core
