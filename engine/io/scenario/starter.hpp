#pragma once
#include <string>

namespace flopcast::core {

struct Scenario;

// The scenario's document with each key explained, and the keys that people most often set commented out at the
// values that they now have.
std::string starter_text(const Scenario& scenario);

}  // namespace flopcast::core
