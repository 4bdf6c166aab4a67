#pragma once
#include "models/finance/renting.hpp"

namespace flopcast::core {

struct BlendedLines {
  std::optional<LineId> reserved_gpus;  // monthly, where there is a demand curve
  Statement statement;
};

// Reserving the best number of GPUs for each term, with the peaks on demand.
BlendedLines add_blended(Ledger& book, const CommonLines& common, const RentingLines& renting);

}  // namespace flopcast::core
