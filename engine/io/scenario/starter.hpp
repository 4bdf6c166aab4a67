#pragma once
#include <string>

namespace flopcast::core {

struct Resolved;

// The scenario's document with each key explained, and the keys that people most often set commented out at the
// values that they now have.
std::string starter_text(const Resolved& resolved);

}  // namespace flopcast::core
