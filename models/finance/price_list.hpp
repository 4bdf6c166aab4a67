#pragma once
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "models/base/units.hpp"

namespace flopcast::core {

struct RentalPrices {
  std::optional<UsdRate> on_demand, spot;  // of one GPU
};

// One kind of instance in one zone.
struct RentalOffer {
  std::string gpu, region;
  double gpus = 1;
  RentalPrices prices;
};

struct PriceList {
  std::string file;
  std::vector<RentalOffer> offers;
  std::string foreign_currency;  // that its prices carried, and which was read as dollars

  std::vector<std::string> regions() const;
  // Among the largest instances of a GPU that goes by any of these names: the lowest on-demand price, and the median
  // spot price, since the cheapest zone seldom has a cluster to spare. An empty region stands for all.
  RentalPrices prices_of(std::span<const std::string> gpu_names, std::string_view region) const;
};

}  // namespace flopcast::core
