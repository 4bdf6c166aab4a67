#include "models/finance/purchase.hpp"
#include <functional>

namespace flopcast::core {

CostCategory cost_category(BillCategory category) {
  // clang-format off
  switch (category) {
    case BillCategory::gpu: return CostCategory::gpu;
    case BillCategory::host: return CostCategory::host;
    case BillCategory::nic: return CostCategory::nic;
    case BillCategory::network_switch: return CostCategory::network_switch;
    case BillCategory::optics: return CostCategory::optics;
    case BillCategory::storage: return CostCategory::storage;
    case BillCategory::storage_network: return CostCategory::storage_network;
    case BillCategory::management: return CostCategory::management;
    case BillCategory::facility: return CostCategory::facility;
  }
  // clang-format on
  return CostCategory::other;
}

Usd Quote::total() const {
  Usd sum;
  for (const QuoteLine& line : lines) sum += line.cost();
  return sum;
}

Usd Quote::vat() const { return total() - without_vat().total(); }

Quote Quote::converted_from(Currency written_in) const {
  Quote other = *this;
  other.currency = written_in;
  for (QuoteLine& line : other.lines) line.unit_price *= written_in.rate;
  if (stated_total) other.stated_total = *stated_total * written_in.rate;
  return other;
}

Quote Quote::without_vat() const {
  Quote other = *this;
  std::erase_if(other.lines, std::mem_fn(&QuoteLine::vat));
  if (stated_total) other.stated_total = *stated_total - (total() - other.total());
  return other;
}

Quote Quote::scaled(double factor) const {
  Quote other = *this;
  for (QuoteLine& line : other.lines) line.quantity *= factor;
  if (stated_total) other.stated_total = *stated_total * factor;
  return other;
}

Purchase purchase_from_catalog(const Bill& bill) {
  Purchase purchase;
  for (const BillLine& line : bill) {
    purchase.lines.push_back(
        {cost_category(line.category), line.item, line.quantity, line.unit_price, line.price_source});
  }
  return purchase;
}

}  // namespace flopcast::core
