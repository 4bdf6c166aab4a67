#include "models/finance/finance.hpp"

#include "models/schema/declare.hpp"

namespace flopcast::core {

const Record& Finance::record() {
  static const Record record = Declare<Finance>().field("years", &Finance::horizon, "The horizon.",
                                                        {.max = 7, .positive = true, .primary = true});
  return record;
}

}  // namespace flopcast::core
