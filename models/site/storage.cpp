#include "models/site/storage.hpp"

#include "models/schema/declare.hpp"

namespace flopcast::core {

const Record& Storage::record() {
  static const Record record =
      Declare<Storage>().field("capacity_tb", &Storage::capacity, "Usable capacity.", {.positive = true});
  return record;
}

}  // namespace flopcast::core
