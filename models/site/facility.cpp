#include "models/site/facility.hpp"

#include "models/schema/declare.hpp"

namespace flopcast::core {

const Record& Facility::record() {
  static const Record record =
      Declare<Facility>().field("pue", &Facility::pue, "Facility power over IT power.", {.min = 1, .max = 3});
  return record;
}

}  // namespace flopcast::core
