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
  LineId energy, space;
};

Formula owns_facility(const HostingInputs& terms);
PremisesLines add_premises(Ledger& book, const CommonLines& common, std::span<const Asset> assets);
// Gives each asset its own too. `on_site` is the share of the month for which any is there.
SpaceAndPowerLines add_space_and_power(Ledger& book, const CommonLines& common, const PremisesLines& premises,
                                       LineId on_site, std::span<Asset> assets);

}  // namespace flopcast::core
