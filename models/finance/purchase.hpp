#pragma once
#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "models/base/bill.hpp"
#include "models/base/finding.hpp"

namespace flopcast::core {

// What a line pays for: the bill's categories, then those that only quotes have. A server is a host with its GPUs and
// NICs, and a fabric is switches with their optics, unless the quote lists those apart.
enum class Spend {
  // clang-format off
  gpu, host, nic, network_switch, optics, storage, storage_network, management, facility,
  fabric, server, building, installation, freight, tax, services, discount, other,
  // clang-format on
};
constexpr auto names_of(Spend) {
  return names("gpu", "host", "nic", "switch", "optics", "storage", "storage_network", "management", "facility",
               "fabric", "server", "building", "installation", "freight", "tax", "services", "discount", "other");
}

constexpr bool is_any(Spend spend, std::initializer_list<Spend> kinds) { return std::ranges::count(kinds, spend) > 0; }
constexpr bool is_node_part(Spend spend) { return is_any(spend, {Spend::gpu, Spend::host, Spend::nic}); }
constexpr bool is_premises(Spend spend) { return is_any(spend, {Spend::facility, Spend::building}); }
constexpr bool is_service(Spend spend) {
  return is_any(spend, {Spend::installation, Spend::freight, Spend::tax, Spend::services});
}
// What is resold, and what shares such as installation's are taken of.
constexpr bool is_hardware(Spend spend) { return !is_premises(spend) && !is_service(spend); }

struct QuoteLine {
  std::string item;
  double quantity = 0;
  Usd unit_price;
  std::optional<Spend> category;  // read from the item's words when the quote does not say
  std::vector<Spend> includes;

  Usd cost() const { return quantity * unit_price; }
};

// A vendor's own prices.
struct Quote {
  std::string file;
  std::vector<QuoteLine> lines;
  std::optional<Usd> stated_total;
  Findings findings;  // about how the file was read

  Usd total() const;
  Quote scaled(double factor) const;  // its quantities
};

struct PurchaseLine {
  Spend category = Spend::other;
  std::string item;
  double quantity = 0;
  Usd unit_price;
  Provenance source;
  bool quoted = false;
};

// The catalog's, which only an own facility pays for. A quote's is paid for wherever the cluster stands.
inline bool is_cooling_plant(const PurchaseLine& line) { return line.category == Spend::facility && !line.quoted; }

// What an owner pays for.
struct Purchase {
  std::vector<PurchaseLine> lines;  // the quote's first
  std::vector<Spend> covered;       // by the quote, so that the catalog adds nothing for them
  Findings findings;
};

Purchase purchase_from_catalog(const Bill& bill);
// Keeps every line of the quote, checks it against the bill, and unless it is `complete` adds what it omits.
Purchase purchase_from_quote(const Bill& bill, const Quote& quote, bool complete);

// What a description such as "400G OSFP transceiver" is for. Nothing if its words do not say.
std::optional<Spend> spend_described(std::string_view text);

}  // namespace flopcast::core
