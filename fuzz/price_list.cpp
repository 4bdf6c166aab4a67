#include "models/finance/price_list.hpp"

#include <cmath>

#include "engine/io/readers/price_readers.hpp"
#include "fuzz/memory_file.hpp"

using namespace flopcast::core;

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return fuzz(data, size, [](std::string_view bytes) {
    const std::vector<std::string> names = {"A100 40GB", "h100-sxm"};
    const RentalPrices prices = read_price_list(memory_file(bytes).path).prices_of(names, "");
    for (const std::optional<UsdRate>& price : {prices.on_demand, prices.spot}) {
      insist(!price || (*price > UsdRate{} && std::isfinite(price->base())));
    }
  });
}
