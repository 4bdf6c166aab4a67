#include "engine/io/readers/price_readers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "engine/io/files/text_file.hpp"
#include "engine/io/table/table_reader.hpp"
#include "models/base/format.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

constexpr std::size_t most_offers = 1'000'000;
constexpr double lowest_rent = 0.001, highest_rent = 1e4;

// A row of SkyPilot's catalog.
struct Listing {
  std::string instance, accelerator, gpu_info, region, zone;
  double gpus = 0;
  std::optional<double> on_demand, spot;  // dollars an hour, for all of it
  bool needs_host = false;
};

// Google prices GPUs apart from the machine, whose type follows from them. Empty for a GPU that any machine can take.
std::string host_type_of(const Listing& listing) {
  const std::string name = normalized(listing.accelerator);
  if (name == "a100" && listing.gpus == 16) return "a2-megagpu-16g";
  if (name == "l4") return fmt::format("g2-standard-{}", listing.gpus == 1 ? 4 : 12 * listing.gpus);
  using HostSeries = std::pair<std::string_view, std::string_view>;
  constexpr std::array host_series = {HostSeries{"a100", "a2-highgpu"},  HostSeries{"a10080gb", "a2-ultragpu"},
                                      HostSeries{"h100", "a3-highgpu"},  HostSeries{"h100mega", "a3-megagpu"},
                                      HostSeries{"h200", "a3-ultragpu"}, HostSeries{"b200", "a4-highgpu"},
                                      HostSeries{"gb200", "a4x-highgpu"}};
  const auto* series = std::ranges::find(host_series, name, &HostSeries::first);
  return series == host_series.end() ? "" : fmt::format("{}-{}g", series->second, listing.gpus);
}

// Machines with no GPUs of their own, by type and zone, and by type and region.
class Hosts {
 public:
  void add(const Listing& host) {
    for (const std::string& place : {host.region + "/" + host.zone, host.region}) {
      prices_.try_emplace(normalized(host.instance + "/" + place), host.on_demand, host.spot);
    }
  }

  // A price that the host lacks is no price. False if it is not listed at all.
  bool add_to(Listing& gpus, const std::string& type) const {
    auto host = prices_.find(normalized(type + "/" + gpus.region + "/" + gpus.zone));
    if (host == prices_.end()) host = prices_.find(normalized(type + "/" + gpus.region));
    const auto [on_demand, spot] = host == prices_.end() ? Prices() : host->second;
    for (const auto& [own, added] : {std::pair{&gpus.on_demand, on_demand}, {&gpus.spot, spot}}) {
      *own = *own > 0.0 && added ? std::optional(**own + *added) : std::nullopt;
    }
    return host != prices_.end();
  }

 private:
  using Prices = std::pair<std::optional<double>, std::optional<double>>;
  std::map<std::string, Prices> prices_;
};

// What follows a key of GpuInfo, which is a Python dict.
std::string_view gpu_info_at(std::string_view info, std::string_view key) {
  const std::size_t at = info.find(key);
  if (at == info.npos) return {};
  info.remove_prefix(std::min(info.find_first_not_of("'\": ", at + key.size()), info.size()));
  return info.substr(0, info.find_first_of("'\",.}"));
}

// The accelerator's name often leaves out what its instance type or its GpuInfo says.
GpuVariant variant_listed(const Listing& listing) {
  GpuVariant gpu = variant_named(listing.accelerator);
  const GpuVariant described = variant_named(gpu_info_at(listing.gpu_info, "Name")),
                   typed = variant_named(listing.instance);
  if (!gpu.form) gpu.form = described.form ? described.form : typed.form;
  // Azure's NC series has cards, and RunPod names the SXM part whenever it means it.
  const std::string instance = normalized(listing.instance);
  const bool runpod = instance.ends_with("secure") || instance.ends_with("community");
  if (!gpu.form && instance.starts_with("standardnc"))
    gpu.form = gpu.model == "h100" ? FormFactor::nvl : FormFactor::pcie;
  if (!gpu.form && runpod && (gpu.model == "h100" || gpu.model == "a100")) gpu.form = FormFactor::pcie;
  if (gpu.model == "a100" && !gpu.memory_gb) {  // which came in two sizes
    const std::string_view size = gpu_info_at(listing.gpu_info, "SizeInMiB");
    gpu.memory_gb = described.memory_gb == 80 || typed.memory_gb == 80 || size == "81920" || size == "80" ? 80 : 40;
  }
  return gpu;
}

// Where a list has both H100 and H100-SXM, the first is the card.
void tell_cards_apart(const std::vector<Listing>& listings, std::vector<RentalOffer>& offers) {
  std::set<std::pair<std::string, std::optional<int>>> named_sxm;
  for (std::size_t i = 0; i < offers.size(); ++i) {
    if (variant_named(listings[i].accelerator).form == FormFactor::sxm) {
      named_sxm.emplace(offers[i].gpu.model, offers[i].gpu.memory_gb);
    }
  }
  for (RentalOffer& offer : offers) {
    if (!offer.gpu.form && named_sxm.contains({offer.gpu.model, offer.gpu.memory_gb}))
      offer.gpu.form = FormFactor::pcie;
  }
}

// Returns the rows that have GPUs.
std::vector<Listing> read_listings(const std::string& path, Hosts& hosts, CurrencyCode& currency) {
  enum { gpu, gpus, price, spot_price, region, zone, instance, gpu_info, cpus };
  TableReader table({path}, {{{"AcceleratorName"}, true},
                             {{"AcceleratorCount"}, true},
                             {{"Price"}, true},
                             {{"SpotPrice"}},
                             {{"Region"}},
                             {{"AvailabilityZone"}},
                             {{"InstanceType"}},
                             {{"GpuInfo"}},
                             {{"vCPUs"}}});
  const auto text = [&](int column) { return table.blank(column) ? std::string() : std::string(table.text(column)); };
  std::vector<Listing> listings;
  while (table.next()) {
    Listing row{text(instance), text(gpu), text(gpu_info), text(region), text(zone)};
    const bool is_host =
        row.instance.starts_with("g2-") || (row.instance.starts_with('a') && row.instance.ends_with('g'));
    if (row.accelerator.empty() && !is_host) continue;
    row.gpus = row.accelerator.empty() ? 1 : table.number(gpus).value_or(0);
    if (row.gpus <= 0 && !table.row_refused()) table.refuse(gpus, "is no count of GPUs. Give a number above 0.");
    if (listings.size() == most_offers) {
      table.refuse_row(
          fmt::format("a price list may have {} offers. Keep the regions that you use.", with_commas(most_offers)));
    }
    if (table.row_refused()) continue;
    for (const auto& [column, dollars] : {std::pair{price, &row.on_demand}, {spot_price, &row.spot}}) {
      *dollars = table.number(column);
      const double each = dollars->value_or(0) / row.gpus;
      if (each < 0 || each > highest_rent) table.refuse(column, "is no price. Give an instance's dollars an hour.");
    }
    row.needs_host = table.has(instance) && row.instance.empty() && table.blank(cpus);
    row.accelerator.empty() ? hosts.add(row) : listings.push_back(std::move(row));
  }
  currency = currency_marked(table.foreign_currency()).value_or(CurrencyCode::usd);
  return listings;
}

}  // namespace

PriceList read_price_list(const std::string& path) {
  PriceList list{path};
  Hosts hosts;
  std::vector<Listing> listings = read_listings(path, hosts, list.currency);
  if (listings.empty())
    throw InputError("", "lists no instance with a GPU. Give SkyPilot's vms.csv.", file_origin(path));
  std::set<std::string> missing_hosts;
  for (Listing& listing : listings) {
    if (listing.needs_host) {
      const std::string type = host_type_of(listing);
      if (!hosts.add_to(listing, type) && !type.empty()) missing_hosts.insert(type);
    }
    // SkyPilot writes nothing, or 0, for a price that it does not know.
    const auto per_gpu = [&](std::optional<double> dollars) {
      const double each = dollars.value_or(0) / listing.gpus;
      return each < lowest_rent ? std::nullopt : std::optional(each * units::usd / units::hour);
    };
    list.offers.push_back({variant_listed(listing),
                           listing.region,
                           listing.gpus,
                           {per_gpu(listing.on_demand), per_gpu(listing.spot)},
                           listing.instance});
  }
  tell_cards_apart(listings, list.offers);
  list.missing_hosts.assign(missing_hosts.begin(), missing_hosts.end());
  return list;
}

void add_price_readers(Library& library) {
  library.read_quote = [](const FilePath& file, const Value& headings) {
    return std::make_shared<const Quote>(read_quote(file.path, headings));
  };
  library.read_price_list = [](const FilePath& file, const Value&) {
    return std::make_shared<const PriceList>(read_price_list(file.path));
  };
}

}  // namespace flopcast::core
