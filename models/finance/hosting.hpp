#pragma once
#include <span>

#include "models/finance/asset.hpp"
#include "models/finance/statement.hpp"

namespace flopcast::core {

struct PremisesLines {
  LineId hosted_kw;
  LineId facility;  // the cost of an own one
};

// Monthly.
struct SpaceAndPowerLines {
  LineId working_energy;  // above idle, if every GPU were busy
  LineId energy, space;
};

Formula owns_facility(const HostingInputs& terms);
PremisesLines add_premises(Ledger& book, const CommonLines& common, std::span<const Asset> assets);
SpaceAndPowerLines add_space_and_power(Ledger& book, const CommonLines& common, const PremisesLines& premises,
                                       const ServiceLines& cluster);

}  // namespace flopcast::core
