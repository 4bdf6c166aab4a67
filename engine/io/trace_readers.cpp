#include "engine/io/trace_readers.hpp"

namespace flopcast::core {

void add_trace_readers(Library& /*library*/) {}

}  // namespace flopcast::core
