#include "models/finance/price_list.hpp"

#include <algorithm>
#include <array>
#include <charconv>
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

std::optional<FormFactor> form_named(std::string_view word) {
  if (word.starts_with("sxm") || word == "hgx") return FormFactor::sxm;
  if (word == "pcie" || word == "pci" || word == "nvlink")
    return FormFactor::pcie;  // the last has bridges between cards
  return word == "nvl" ? std::optional(FormFactor::nvl) : std::nullopt;
}

// Words that tell no part from another. Google's H100-MEGA is the same GPU on a faster network,
// and the driver calls a B300 "B300 SXM6 AC".
bool is_brand(std::string_view word) {
  constexpr std::array words = {"nvidia", "amd", "geforce", "tesla", "instinct", "tensor", "core", "gpu", "mega", "ac"};
  return std::ranges::count(words, word) > 0 || word.starts_with("hbm");
}

std::vector<const RentalOffer*> offers_of(const std::vector<RentalOffer>& offers, std::span<const std::string> names) {
  GpuVariant wanted;
  for (const std::string& name : names) {
    const GpuVariant named = variant_named(name);
    if (!wanted.form) wanted.form = named.form;
    if (!wanted.memory_gb) wanted.memory_gb = named.memory_gb;
  }
  std::vector<const RentalOffer*> matches;
  for (std::size_t i = 0; i < names.size() && matches.empty(); ++i) {
    wanted.model = variant_named(names[i]).model;
    for (const RentalOffer& offer : offers) {
      if (is_same_part(offer.gpu, wanted)) matches.push_back(&offer);
    }
  }
  return matches;
}

}  // namespace

GpuVariant variant_named(std::string_view name) {
  constexpr std::string_view no_break_space = "\u00A0";
  std::string spaced(name);
  for (std::size_t at = 0; (at = spaced.find(no_break_space, at)) != spaced.npos;)
    spaced.replace(at, no_break_space.size(), "  ");
  std::string_view rest = spaced;
  GpuVariant variant;
  while (!rest.empty()) {
    const std::string_view written = rest.substr(0, rest.find_first_of(" \t\n-_:()"));
    rest.remove_prefix(std::min(written.size() + 1, rest.size()));
    const std::string word = normalized(written);
    int number = 0;
    const auto [unit, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    if (const std::optional<FormFactor> form = form_named(word)) {
      variant.form = variant.form.value_or(*form);
    } else if (error == std::errc() && (unit == std::string_view("gb") || unit == std::string_view("g"))) {
      variant.memory_gb = number;
    } else if (!is_brand(word)) {
      variant.model += word;
    }
  }
  return variant;
}

bool is_same_part(const GpuVariant& offered, const GpuVariant& wanted) {
  return offered.model == wanted.model && (!wanted.form || wanted.form == offered.form.value_or(FormFactor::sxm)) &&
         (!wanted.memory_gb || !offered.memory_gb || wanted.memory_gb == offered.memory_gb);
}

std::vector<std::string> PriceList::regions() const {
  std::set<std::string> distinct;
  for (const RentalOffer& offer : offers) distinct.insert(offer.region);
  return {distinct.begin(), distinct.end()};
}

RentalPrices PriceList::prices_of(std::span<const std::string> gpu_names, std::string_view region) const {
  std::vector<const RentalOffer*> matches = offers_of(offers, gpu_names);
  std::erase_if(matches, [wanted = normalized(region)](const RentalOffer* offer) {
    return !wanted.empty() && normalized(offer->region) != wanted;
  });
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
