#include "models/hardware/architecture.hpp"

#include "models/schema/declare.hpp"

namespace flopcast::core {

const Record& Architecture::record() {
  static const Record record = Declare<Architecture>();
  return record;
}

}  // namespace flopcast::core
