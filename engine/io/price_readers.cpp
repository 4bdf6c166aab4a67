#include "engine/io/price_readers.hpp"

namespace flopcast::core {

void add_price_readers(Library& /*library*/) {}

}  // namespace flopcast::core
