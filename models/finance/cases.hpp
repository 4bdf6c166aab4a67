#pragma once
#include "models/finance/inputs.hpp"

namespace flopcast::core {

// Moves the uncertain inputs to where the low, base or high case has them. Rents and resale move together.
void add_case(Ledger& book, InputLines& in);

}  // namespace flopcast::core
