#pragma once
#include <vector>

#include "models/finance/owning.hpp"

namespace flopcast::core {

struct LeaseContract {
  LineId months, payment, buyout, liability;
  LineId end;  // in months from its start
};

struct LeaseLines {
  std::vector<std::optional<LeaseContract>> contracts;  // by asset; nothing for one that is already owned
  Statement statement;
};

LeaseLines add_lease(Ledger& book, const CommonLines& common, const OwningLines& owning);

}  // namespace flopcast::core
