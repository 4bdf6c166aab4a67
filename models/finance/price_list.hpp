#pragma once
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/base/currency.hpp"
#include "models/base/units.hpp"

namespace flopcast::core {

struct RentalPrices {
  std::optional<UsdRate> on_demand, spot;  // of one GPU, with its share of the host
};

enum class FormFactor { sxm, pcie, nvl };

// What a name such as A100-80GB-SXM says of a part.
struct GpuVariant {
  std::string model;  // a100
  std::optional<int> memory_gb;
  std::optional<FormFactor> form;
};
GpuVariant variant_named(std::string_view name);
// An offer with no form is SXM. What `wanted` leaves open matches anything.
bool is_same_part(const GpuVariant& offered, const GpuVariant& wanted);

// One kind of instance in one zone.
struct RentalOffer {
  GpuVariant gpu;  // with no form where nothing tells it from the usual one, which is SXM
  std::string region;
  double gpus = 1;
  RentalPrices prices;
  std::string instance_type;
};

struct PriceList {
  std::string file;
  std::vector<RentalOffer> offers;
  CurrencyCode currency = CurrencyCode::usd;  // that its prices are really in
  std::vector<std::string> missing_hosts;     // machine types that it lacks, so that their GPUs have no price

  std::vector<std::string> regions() const;
  // Among the largest instances of a GPU: the lowest on-demand price, and the median spot price, since the cheapest
  // zone seldom has a cluster to spare. Its own names come before those of its bases. An empty region stands for all.
  RentalPrices prices_of(std::span<const std::string> gpu_names, std::string_view region) const;
};

}  // namespace flopcast::core
