#pragma once
#include "engine/study/grid.hpp"

namespace flopcast::core {

// KEY=A,B as --vary takes it. Commas inside brackets, braces and quotes do not part values. Throws InputError.
Variation parse_variation(std::string_view text);

}  // namespace flopcast::core
