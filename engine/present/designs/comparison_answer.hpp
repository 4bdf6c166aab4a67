#pragma once
#include "engine/present/page.hpp"

namespace flopcast::core {

struct Comparison;

// One page. The rows are data.designs, in the order given.
Answer present(const Comparison& comparison);

}  // namespace flopcast::core
