#include "models/workload/stack.hpp"

#include "models/schema/declare.hpp"

namespace flopcast::core {

const Record& Stack::record() {
  static const Record record =
      Declare<Stack>().field("year", &Stack::year, "The software's year.", {.min = 2015, .max = 2100});
  return record;
}

}  // namespace flopcast::core
