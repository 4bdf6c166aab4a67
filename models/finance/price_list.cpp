#include "models/finance/price_list.hpp"

#include <algorithm>
#include <set>

#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

// Ascending.
std::vector<UsdRate> prices_of_largest(const std::vector<const RentalOffer*>& offers,
                                       std::optional<UsdRate> RentalPrices::* term) {
  std::vector<UsdRate> prices;
  double largest = 0;
  for (const RentalOffer* offer : offers) {
    const std::optional<UsdRate>& price = offer->prices.*term;
    if (!price || offer->gpus < largest) continue;
    if (offer->gpus > largest) prices.clear();
    largest = offer->gpus;
    prices.push_back(*price);
  }
  std::ranges::sort(prices);
  return prices;
}

}  // namespace

std::vector<std::string> PriceList::regions() const {
  std::set<std::string> distinct;
  for (const RentalOffer& offer : offers) distinct.insert(offer.region);
  return {distinct.begin(), distinct.end()};
}

RentalPrices PriceList::prices_of(std::span<const std::string> gpu_names, std::string_view region) const {
  std::set<std::string> wanted;
  for (const std::string& name : gpu_names) wanted.insert(normalized(name));
  std::vector<const RentalOffer*> matches;
  for (const RentalOffer& offer : offers) {
    if (wanted.contains(normalized(offer.gpu)) && (region.empty() || normalized(region) == normalized(offer.region))) {
      matches.push_back(&offer);
    }
  }
  RentalPrices found;
  if (const auto prices = prices_of_largest(matches, &RentalPrices::on_demand); !prices.empty()) {
    found.on_demand = prices.front();
  }
  if (const auto prices = prices_of_largest(matches, &RentalPrices::spot); !prices.empty()) {
    found.spot = (prices[(prices.size() - 1) / 2] + prices[prices.size() / 2]) / 2;
  }
  return found;
}

}  // namespace flopcast::core
