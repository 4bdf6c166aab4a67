#pragma once
#include <string>
#include <vector>

#include "models/base/choice.hpp"
#include "models/base/units.hpp"
#include "models/schema/origin.hpp"

namespace flopcast::core {

enum class BillCategory { gpu, host, nic, network_switch, optics, storage, storage_network, management, facility };
constexpr auto names_of(BillCategory) {
  return names("gpu", "host", "nic", "switch", "optics", "storage", "storage_network", "management", "facility");
}

// One line of a bill of materials.
struct BillLine {
  BillCategory category = BillCategory::gpu;
  std::string item;
  double quantity = 0;
  Usd unit_price;
  Provenance price_source;
  Watts unit_power;  // typical
  Watts unit_peak_power;

  Usd cost() const { return quantity * unit_price; }
};
using Bill = std::vector<BillLine>;

template <class Q>
Q total(const Bill& bill, Q BillLine::* per_unit) {
  Q sum{};
  for (const BillLine& line : bill) sum += line.quantity * line.*per_unit;
  return sum;
}

}  // namespace flopcast::core
