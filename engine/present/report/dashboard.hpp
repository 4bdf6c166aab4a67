#pragma once
#include "engine/present/page.hpp"

namespace flopcast::core {

// For a window, which has room to spare: the answer's first page, then the leading chart of each of the others.
Page dashboard(const Answer& answer);

}  // namespace flopcast::core
