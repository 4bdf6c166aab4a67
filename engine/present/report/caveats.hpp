#pragma once

#include <string>

namespace flopcast::core {

struct Report;

// What qualifies a design's headline figures, as clauses: "128 GPUs stand idle". Empty if nothing does.
std::string caveats_text(const Report& report);

}  // namespace flopcast::core
