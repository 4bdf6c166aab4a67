#pragma once
#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "models/base/bill.hpp"
#include "models/base/currency.hpp"
#include "models/base/finding.hpp"

namespace flopcast::core {

// What a line pays for: the bill's categories, and those that only quotes have. A server is a host with its GPUs and
// NICs, and a fabric is switches with their optics, unless the quote lists those apart.
enum class CostCategory {
  // clang-format off
  gpu, host, nic, network_switch, optics, storage, storage_network, management, facility,
  fabric, server, building, installation, freight, tax, services, discount, other,
  // clang-format on
};
constexpr auto names_of(CostCategory) {
  return names("gpu", "host", "nic", "switch", "optics", "storage", "storage_network", "management", "facility",
               "fabric", "server", "building", "installation", "freight", "tax", "services", "discount", "other");
}

CostCategory cost_category(BillCategory category);

constexpr bool is_any(CostCategory category, std::initializer_list<CostCategory> kinds) {
  return std::ranges::count(kinds, category) > 0;
}
constexpr bool is_node_part(CostCategory category) {
  return is_any(category, {CostCategory::gpu, CostCategory::host, CostCategory::nic});
}
constexpr bool is_premises(CostCategory category) {
  return is_any(category, {CostCategory::facility, CostCategory::building});
}
constexpr bool is_service(CostCategory category) {
  return is_any(category,
                {CostCategory::installation, CostCategory::freight, CostCategory::tax, CostCategory::services});
}
// What shares such as installation's are taken of. All but `other` is resold.
constexpr bool is_hardware(CostCategory category) { return !is_premises(category) && !is_service(category); }

enum class PrepaidKind { support, software };

// A service that is paid for with the equipment, and used up over a term.
struct Prepaid {
  PrepaidKind kind = PrepaidKind::support;
  Seconds term;
};

struct QuoteLine {
  std::string item;
  double quantity = 0;
  Usd unit_price;
  std::optional<CostCategory> category;  // read from the item's words when the quote does not say
  std::vector<CostCategory> includes;
  std::optional<Prepaid> prepaid;  // its price is then for the whole term
  bool vat = false;

  Usd cost() const { return quantity * unit_price; }
};

// A vendor's own prices.
struct Quote {
  std::string file;
  std::vector<QuoteLine> lines;
  std::optional<Usd> stated_total;
  Findings findings;                            // about how the file was read
  std::optional<CurrencyCode> marked_currency;  // by signs in the file, whose figures are as written until converted
  Currency currency;                            // from which they were
  std::string lead_time, payment_terms;         // in the quote's words

  Usd total() const;
  Usd vat() const;
  Quote converted_from(Currency written_in) const;
  Quote without_vat() const;
  Quote scaled(double factor) const;  // its quantities
};

struct PurchaseLine {
  CostCategory category = CostCategory::other;
  std::string item;
  double quantity = 0;
  Usd unit_price;
  Provenance source;
  bool quoted = false;
  std::optional<Prepaid> prepaid;
};

// The catalog's, which only an own facility pays for. A quote's is paid for wherever the cluster stands.
inline bool is_cooling_plant(const PurchaseLine& line) {
  return line.category == CostCategory::facility && !line.quoted;
}

// What an owner pays for.
struct Purchase {
  std::vector<PurchaseLine> lines;    // the quote's first
  std::vector<CostCategory> covered;  // by the quote, so that the catalog adds nothing for them
  Findings findings;
  bool prices_suspect = false;  // some of the quote's are far from the catalog's
};

Purchase purchase_from_catalog(const Bill& bill);
// Keeps every line of the quote, checks it against the bill, and unless it is `complete` adds what it omits.
Purchase purchase_from_quote(const Bill& bill, const Quote& quote, bool complete);

// What a description such as "400G OSFP transceiver" is for. Nothing if its words do not say.
std::optional<CostCategory> category_described(std::string_view text);
bool describes_vat(std::string_view text);
// Of a service.
std::optional<PrepaidKind> prepaid_described(std::string_view text);
// Such as "h100", in the order in which they are named.
std::vector<std::string> gpus_named(std::string_view text);

}  // namespace flopcast::core
