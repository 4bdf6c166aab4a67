#pragma once
#include "engine/present/page.hpp"

namespace flopcast::core {

struct Advice;

// The rows are data.changes, the best first.
Answer present(const Advice& advice);

}  // namespace flopcast::core
