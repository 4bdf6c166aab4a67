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
  std::vector<Asset> assets;  // the first is the cluster, whose dates the space, energy, staff and stopgap rent follow
  PremisesLines premises;
  LineId capex;
  std::optional<QuoteTotalLines> quote;
  LineId resale_share;  // that hardware keeps over the whole horizon
  RunningCostLines running;
  LineId facility_depreciation, facility_left;
  Statement statement;

  const Asset& cluster() const { return assets.front(); }
  std::vector<BillItem> bill() const;  // of every asset
  // Whether everything is bought in month 0 and sold at the horizon, as one asset.
  bool single_purchase() const { return assets.size() == 1 && !cluster().holding.start; }
};

// Of what an owner pays out, before resale and tax.
struct OutlayLines {
  LineId total, estimated_share;
};

OwningLines add_owning(Ledger& book, const CommonLines& common, const RentingLines& renting, std::vector<Asset> assets);
// What buyer and lessee both pay, around what each pays for the equipment and deducts for it.
std::vector<GroupFlow> owner_flows(const CommonLines& common, const OwningLines& owning, const Formula& equipment,
                                   const Formula& deducted);
OutlayLines add_outlay(Ledger& book, const CommonLines& common, const OwningLines& owning);

}  // namespace flopcast::core
