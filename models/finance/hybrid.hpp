#pragma once
#include "models/finance/owning.hpp"
#include "models/finance/renting.hpp"

namespace flopcast::core {

struct HybridLines {
  LineId threshold;  // the utilization at which a GPU is worth owning
  LineId owned_share;
  Statement statement;
};

HybridLines add_hybrid(Ledger& book, const CommonLines& common, const RentingLines& renting, const OwningLines& owning);

}  // namespace flopcast::core
