#pragma once
#include <optional>
#include <vector>

#include "models/finance/asset.hpp"
#include "models/finance/hosting.hpp"
#include "models/finance/renting.hpp"

namespace flopcast::core {

struct QuoteTotalLines {
  LineId total, priced_apart;
};

// Monthly.
struct RunningCostLines {
  SpaceAndPowerLines hosting;
  LineId upkeep, staff, rent, cloud;
  LineId total;
};

struct OwningLines {
  std::vector<Asset> assets;  // one for each pool
  PremisesLines premises;
  LineId capex;
  std::optional<QuoteTotalLines> quote;
  LineId resale_share;         // of the hardware's price, at its sale
  LineId on_site, in_service;  // shares of each month, for which any pool is
  LineId awaited;              // the share of each month's work for which the bridge is rented
  RunningCostLines running;
  LineId facility_depreciation, facility_left;
  Statement statement;

  std::vector<BillItem> bill() const;  // of every asset
  bool has_pools() const { return assets.front().name.has_value(); }
};

// Of what an owner pays out, before resale and tax.
struct OutlayLines {
  LineId total, estimated_share;
};

OwningLines add_owning(Ledger& book, const CommonLines& common, const RentingLines& renting, std::vector<Asset> assets);
// What buyer and lessee both pay, around what each pays for the equipment and deducts for it.
std::vector<GroupFlow> owner_flows(Ledger& book, const CommonLines& common, const OwningLines& owning,
                                   const Formula& equipment, const Formula& deducted);
OutlayLines add_outlay(Ledger& book, const CommonLines& common, const OwningLines& owning);

}  // namespace flopcast::core
