#include "models/floor/fabric_bill.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <iterator>
#include <numeric>

namespace flopcast::core {
namespace {

// The server's power includes its NICs.
BillLine nic_line(const Floor& floor) {
  const FabricSpec& fabric = floor.machine.fabric;
  const LinkParts& parts = *fabric.link_parts;
  return {BillCategory::nic, fmt::format("{:g}G {} NIC", fabric.nic_speed / units::gbps, fabric.transport.name),
          1.0 * floor.nodes() * fabric.nics_per_node, std::max(1.0, fabric.nic_speed / parts.speed) * parts.nic_price,
          parts.provenance("nic_usd")};
}

void add_switch_lines(const Floor& floor, const Network& network, Bill& bill) {
  const Switch& model = *network.model;
  const double size = network.switch_size;
  const auto add = [&](std::string_view role, int in_a_plane) {
    bill.push_back({category_of(network.kind, BillCategory::network_switch), fmt::format("{} ({})", model.name, role),
                    1.0 * in_a_plane * network.planes, size * model.price, model.provenance("price_usd"),
                    size * model.power, size * model.peak_power});
  };
  const std::vector<int>& tiers = network.switches_per_tier;
  if (network.kind != NetworkKind::compute) return add(name_of(network.kind), std::reduce(tiers.begin(), tiers.end()));
  for (int tier = 0; tier < count_of(tiers); ++tier) add(tier_name(floor.machine.fabric.topology, tier), tiers[tier]);
}

template <class AddCables>
Bill bill_of_networks(const Floor& floor, const std::vector<CableOrder>& orders, AddCables add_cables) {
  if (floor.networks.empty()) return {};
  Bill bill = {nic_line(floor)};
  for (const Network& network : floor.networks) {
    add_switch_lines(floor, network, bill);
    for (const CableOrder& order : orders) {
      if (order.network == network.kind) add_cables(order, bill);
    }
  }
  return bill;
}

Bandwidth bisection_of(const Floor& floor) {
  const Topology& topology = floor.topology;
  const SwitchNetwork& switches = topology.switches();
  const int half_the_nodes = floor.nodes() / 2;
  Bandwidth narrowest = half_the_nodes * topology.nics_per_node() * floor.machine.working_nic_speed();
  for (int level = 0; level < count_of(switches.levels()); ++level) {
    const SwitchNetwork::Level& shape = switches.levels()[level];
    Bandwidth surviving;
    for (int block = 0; block < shape.blocks; ++block) {
      for (int index = 0; index < (topology.hashes() ? shape.uplinks : 1); ++index)
        surviving += topology.capacity(topology.switch_link({{level, block, index}}));
    }
    if (shape.blocks > 1) narrowest = std::min(narrowest, surviving * switches.share_across_cut(level));
  }
  return narrowest;
}

}  // namespace

FabricSummary summarize_fabric(const Floor& floor) {
  if (floor.networks.empty()) return {};
  FabricSummary summary{.bisection = bisection_of(floor), .cables = cable_orders(floor)};
  const Network& fabric = floor.networks.front();
  for (const int count : fabric.switches_per_tier) summary.switches_per_tier.push_back(count * fabric.planes);
  summary.cables_per_tier.resize(floor.topology.switches().levels().size() + 1);
  for (const CableOrder& order : summary.cables) {
    if (order.network == NetworkKind::compute) summary.cables_per_tier[order.tier] += order.cables();
  }
  summary.bill = bill_of_networks(floor, summary.cables,
                                  [](const CableOrder& order, Bill& bill) { bill.push_back(order.bill_line()); });
  for (const BillLine& line : summary.bill) {
    if (line.category != BillCategory::storage_network && line.category != BillCategory::management)
      summary.cost += line.cost();
  }
  return summary;
}

Bill itemized_networks(const Floor& floor) {
  return bill_of_networks(floor, cable_orders(floor), [](const CableOrder& order, Bill& bill) {
    std::ranges::move(order.itemized(), std::back_inserter(bill));
  });
}

}  // namespace flopcast::core
