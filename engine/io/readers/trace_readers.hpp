#pragma once
#include "models/schema/library.hpp"

namespace flopcast::core {

void add_trace_readers(Library& library);

}  // namespace flopcast::core
