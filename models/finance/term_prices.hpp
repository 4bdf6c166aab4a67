#pragma once
#include <optional>
#include <string>
#include <string_view>
#include "models/base/units.hpp"
#include "models/schema/catalog.hpp"

namespace flopcast::core {

struct TermPrice {
  UsdRate price;
  Provenance source;
};

// What a GPU costs when it is reserved for a term. `rental` is its id in the catalog, "provider/gpu". A price that the
// catalog lacks is estimated from the discounts on the provider's other GPUs, or failing that on everyone's, and terms
// between none, one and three years are interpolated.
std::optional<TermPrice> reserved_price_for(const Catalog& catalog, const std::string& rental, Seconds term);

}  // namespace flopcast::core
