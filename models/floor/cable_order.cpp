#include "models/floor/cable_order.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <bit>
#include <numeric>

namespace flopcast::core {
namespace {

// The fibre that the catalog's price of a link includes.
constexpr Metres usual_multimode = 30 * units::metre, usual_single_mode = 100 * units::metre;

void price_optics(const FabricSpec& fabric, const Network& network, CableOrder& order) {
  const LinkParts& parts = *fabric.link_parts;
  const bool multimode = order.medium == Medium::multimode;
  order.price_source = parts.provenance(multimode ? "short_optics_usd" : "long_optics_usd");
  Usd link = multimode ? parts.short_optics_price : parts.long_optics_price;
  if (order.price_source.kind != FigureKind::user) {
    if (multimode && network.model->link_layer == LinkLayer::ethernet && parts.compatible_optics_share < 1) {
      link *= parts.compatible_optics_share;
      order.price_source = parts.provenance("compatible_optics_share");
    }
    order.cable_price = network.link_size * parts.fibre_price;
    order.price_by_length = network.link_size * parts.fibre_price_by_length;
  }
  const Usd fibre = order.cable_price + order.price_by_length * (multimode ? usual_multimode : usual_single_mode);
  order.optic_price = std::max(Usd{}, network.link_size * link - fibre) / 2;
  order.optic_power = network.link_size * parts.optics_power / 2;
}

CableOrder empty_order(const Floor& floor, const Bundle& bundle, int tier) {
  const Network& network = bundle.network;
  const FabricSpec& fabric = floor.machine.fabric;
  CableOrder order{network.kind, tier, bundle.medium, role_of(floor, network.kind, tier), network.speed};
  if (is_optical(bundle.medium)) {
    order.in_switches.links = network.wiring->links_per_cage();
    order.in_hosts.links = network.links_per_host_cage;
    price_optics(fabric, network, order);
  } else if (bundle.medium == Medium::copper) {
    order.cable_price = network.link_size * fabric.link_parts->copper_price;
    order.price_source = fabric.link_parts->provenance("copper_usd");
  } else {
    order.cable_price = network.model->patch_cable_price;
    order.price_source = network.model->provenance("patch_cable_usd");
  }
  return order;
}

// A cage's ports are taken in order, so its first stands for its transceiver.
void count_transceivers(const Bundle& bundle, CableOrder& order) {
  CableOrder::Transceivers& near = bundle.tier == 0 ? order.in_hosts : order.in_switches;
  const auto first_in_cage = [&](Port LaidCable::* end, int links) {
    const auto count = [&](auto is_first) {
      return static_cast<int>(
          std::ranges::count_if(bundle.cables, [&](const LaidCable& cable) { return is_first((cable.*end).number); }));
    };
    // Dividing would take longer than laying the cable.
    if (std::has_single_bit(static_cast<unsigned>(links)))
      return count([links](int port) { return (port & (links - 1)) == 0; });
    return count([links](int port) { return port % links == 0; });
  };
  near.count += first_in_cage(&LaidCable::from, near.links);
  order.in_switches.count += first_in_cage(&LaidCable::to, order.in_switches.links);
}

}  // namespace

int CableOrder::cables() const { return std::reduce(by_length.begin(), by_length.end()); }

int CableOrder::longer_than(Metres length) const {
  const auto within = std::ranges::upper_bound(stock_metres, length / units::metre) - stock_metres.begin();
  return std::reduce(by_length.begin() + within, by_length.end());
}

Metres CableOrder::longest() const {
  std::size_t stock = by_length.size() - 1;
  while (stock > 0 && by_length.at(stock) == 0) --stock;
  return stock_metres.at(stock) * units::metre;
}

// A switch's rating already includes its optics, so cables add nothing to the peak.
BillLine CableOrder::bill_line() const {
  const double metres = std::transform_reduce(by_length.begin(), by_length.end(), stock_metres.begin(), 0.0,
                                              std::plus{}, std::multiplies<double>{});
  const double links = cables();
  const double optics = (1.0 * in_switches.count * in_switches.links + 1.0 * in_hosts.count * in_hosts.links) / links;
  return {category_of(network, BillCategory::optics),
          fmt::format("{:g}G {} ({})", speed / units::gbps, name_of(medium), role),
          links,
          cable_price + price_by_length * (metres / links * units::metre) + optics * optic_price,
          price_source,
          optics * optic_power};
}

Bill CableOrder::itemized() const {
  const BillCategory category = category_of(network, BillCategory::optics);
  const std::string kind = fmt::format("{:g}G {}", speed / units::gbps, short_name_of(medium));
  Bill bill;
  for (std::size_t stock = 0; stock < by_length.size(); ++stock) {
    if (by_length.at(stock) == 0) continue;
    const int metres = stock_metres.at(stock);
    bill.push_back({category,
                    fmt::format("{} {}, {} m ({})", kind, is_optical(medium) ? "fibre" : "cable", metres, role),
                    1.0 * by_length.at(stock), cable_price + price_by_length * (metres * units::metre), price_source});
  }
  for (const auto& [end, each] : {std::pair{"switch", in_switches}, {"host", in_hosts}}) {
    if (each.count == 0) continue;
    bill.push_back({category, fmt::format("{} x {} transceiver, {} end ({})", each.links, kind, end, role),
                    1.0 * each.count, each.links * optic_price, price_source, each.links * optic_power});
  }
  return bill;
}

std::vector<CableOrder> cable_orders(const Floor& floor) {
  std::vector<CableOrder> orders;
  for_each_bundle(floor, [&](const Bundle& bundle) {
    const int tier = bundle.network.kind == NetworkKind::compute ? bundle.tier : 0;
    auto order = std::ranges::find_if(orders, [&](const CableOrder& each) {
      return each.network == bundle.network.kind && each.tier == tier && each.medium == bundle.medium;
    });
    if (order == orders.end()) order = orders.insert(order, empty_order(floor, bundle, tier));
    for (const LaidCable& cable : bundle.cables) ++order->by_length[cable.stock];
    if (is_optical(bundle.medium)) count_transceivers(bundle, *order);
  });
  return orders;
}

std::string role_of(const Floor& floor, NetworkKind network, int tier) {
  return network == NetworkKind::compute ? cable_tier_name(floor.machine.fabric.topology, tier)
                                         : std::string(name_of(network));
}

BillCategory category_of(NetworkKind network, BillCategory if_compute) {
  if (network == NetworkKind::compute) return if_compute;
  return network == NetworkKind::storage ? BillCategory::storage_network : BillCategory::management;
}

}  // namespace flopcast::core
