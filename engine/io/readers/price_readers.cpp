#include "engine/io/readers/price_readers.hpp"

#include <fmt/core.h>

#include "engine/io/files/text_file.hpp"
#include "engine/io/table/table_reader.hpp"
#include "models/base/format.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

constexpr std::size_t most_offers = 1'000'000;
constexpr double lowest_rent = 0.001, highest_rent = 1e4;

}  // namespace

PriceList read_price_list(const std::string& path) {
  enum { gpu, gpus, price, spot_price, region };
  TableReader table(
      {path},
      {{{"AcceleratorName"}, true}, {{"AcceleratorCount"}, true}, {{"Price"}, true}, {{"SpotPrice"}}, {{"Region"}}});
  PriceList list{path};
  while (table.next()) {
    if (table.blank(gpu)) continue;
    const double count = table.number(gpus).value_or(0);
    if (count <= 0 && !table.row_refused()) table.refuse(gpus, "is no count of GPUs. Give a number above 0.");
    if (list.offers.size() == most_offers)
      table.refuse_row(
          fmt::format("a price list may have {} offers. Keep the regions that you use.", with_commas(most_offers)));
    if (table.row_refused()) continue;
    // SkyPilot writes nothing, or 0, for a price that it does not know.
    const auto per_gpu = [&](int column) -> std::optional<UsdRate> {
      const double each = table.number(column).value_or(0) / count;
      if (each < 0 || each > highest_rent) table.refuse(column, "is no price. Give an instance's dollars an hour.");
      if (each < lowest_rent) return std::nullopt;
      return each * units::usd / units::hour;
    };
    // Its plain A100 is the one with 40 GB.
    const std::string name(normalized(table.text(gpu)) == "a100" ? "A100 40GB" : table.text(gpu));
    list.offers.push_back({name, std::string(table.text(region)), count, {per_gpu(price), per_gpu(spot_price)}});
  }
  if (list.offers.empty())
    throw InputError("", "lists no instance with a GPU. Give SkyPilot's vms.csv.", file_origin(path));
  list.foreign_currency = table.foreign_currency();
  return list;
}

void add_price_readers(Library& library) {
  library.read_quote = [](const FilePath& file, const Value&) {
    return std::make_shared<const Quote>(read_quote(file.path));
  };
  library.read_price_list = [](const FilePath& file, const Value&) {
    return std::make_shared<const PriceList>(read_price_list(file.path));
  };
}

}  // namespace flopcast::core
