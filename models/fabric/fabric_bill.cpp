#include "models/fabric/fabric_bill.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cmath>

#include "models/fabric/topology.hpp"

namespace flopcast::core {
namespace {

// As in NVIDIA's SuperPOD, which has 16 storage, 8 in-band and 8 out-of-band switches for 127 nodes.
// Its nodes read 40 GB/s, through two ports each and half a port on the storage servers.
constexpr Bandwidth read_through_a_node_port = 20 * units::gb_s;
constexpr double server_ports_per_node_port = 0.25, most_node_ports = 2;
constexpr double least_node_ports = 0.25;  // one leg of a breakout cable
constexpr int nodes_per_management_switch = 16;
// Copper reaches about this many nodes' worth of rack from a switch.
constexpr int nodes_within_copper = 4;

BillLine switch_line(BillCategory category, const Switch& model, std::string_view role, double count, double size = 1) {
  return {category,
          fmt::format("{} ({})", model.name, role),
          count,
          size * model.price,
          model.provenance("price_usd"),
          size * model.power,
          size * model.peak_power,
          model.rack_units};
}

// How much bigger than the catalog's a switch must be to have these ports at this speed.
double switch_size(const FabricSpec& fabric) {
  const Bandwidth port = std::min(fabric.nic_speed, fabric.switch_model->port_speed);
  return fabric.switch_ports * fabric.nic_speed / (fabric.switch_model->ports_at(port) * port);
}

double link_size(const FabricSpec& fabric) { return std::max(1.0, fabric.nic_speed / fabric.link_parts->speed); }

// A switch's rating already includes its optics, so cables add nothing to the peak.
BillLine cable_line(BillCategory category, const FabricSpec& fabric, Reach reach, std::string_view role, double count) {
  const LinkParts& parts = *fabric.link_parts;
  const Usd price = reach == Reach::copper      ? parts.copper_price
                    : reach == Reach::multimode ? parts.short_optics_price
                                                : parts.long_optics_price;
  const char* key = reach == Reach::copper      ? "copper_usd"
                    : reach == Reach::multimode ? "short_optics_usd"
                                                : "long_optics_usd";
  const bool compatible = reach == Reach::multimode && fabric.switch_model->link_layer == LinkLayer::ethernet &&
                          parts.compatible_optics_share < 1 && parts.provenance(key).kind != FigureKind::user;
  return {category,
          fmt::format("{:g}G {} ({})", fabric.nic_speed / units::gbps, name_of(reach), role),
          count,
          link_size(fabric) * price * (compatible ? parts.compatible_optics_share : 1),
          compatible ? parts.provenance("compatible_optics_share") : parts.provenance(key),
          reach == Reach::copper ? Watts{} : link_size(fabric) * parts.optics_power};
}

void add_compute_fabric(const Machine& machine, FabricSummary& summary) {
  const FabricSpec& fabric = machine.fabric;
  const LinkParts& parts = *fabric.link_parts;
  // The server's power includes its NICs.
  summary.bill.push_back(
      {BillCategory::nic, fmt::format("{:g}G {} NIC", fabric.nic_speed / units::gbps, fabric.transport.name),
       1.0 * summary.cables_per_tier.front(), link_size(fabric) * parts.nic_price, parts.provenance("nic_usd")});
  for (int tier = 0; tier < count_of(summary.switches_per_tier); ++tier) {
    summary.bill.push_back(switch_line(BillCategory::network_switch, *fabric.switch_model, tier_name(fabric, tier),
                                       summary.switches_per_tier[tier], switch_size(fabric)));
  }
  for (int tier = 0; tier < count_of(summary.cables_per_tier); ++tier) {
    summary.bill.push_back(cable_line(BillCategory::optics, fabric, reach_of(machine, tier),
                                      cable_tier_name(fabric, tier), summary.cables_per_tier[tier]));
  }
}

double storage_ports(const Machine& machine, const StorageTraffic& storage) {
  const Bandwidth usable = std::min(storage.node, storage.system);
  const double on_nodes =
      machine.nodes() * std::clamp(usable / read_through_a_node_port, least_node_ports, most_node_ports);
  const double on_servers = std::min(on_nodes, storage.system / machine.fabric.nic_speed);
  return std::ceil(on_nodes + std::max(on_servers, server_ports_per_node_port * on_nodes));
}

void add_other_networks(const Machine& machine, const std::optional<StorageTraffic>& storage, Bill& bill) {
  const FabricSpec& fabric = machine.fabric;
  if (storage) {
    const double ports = storage_ports(machine, *storage);
    const bool one_switch = ports <= fabric.switch_ports;
    const Reach reach = machine.nodes() <= nodes_within_copper ? Reach::copper : Reach::multimode;
    bill.push_back(switch_line(BillCategory::storage_network, *fabric.switch_model, "storage",
                               one_switch ? 1 : std::ceil(3 * ports / fabric.switch_ports), switch_size(fabric)));
    bill.push_back(cable_line(BillCategory::storage_network, fabric, reach, "storage", one_switch ? ports : 2 * ports));
  }
  const int switches = ceil_div(machine.nodes(), nodes_per_management_switch);
  bill.push_back(switch_line(BillCategory::management, fabric.in_band_switch, "in-band", switches));
  bill.push_back(switch_line(BillCategory::management, fabric.out_of_band_switch, "out-of-band", switches));
}

}  // namespace

std::string tier_name(const FabricSpec& fabric, int tier) {
  if (fabric.topology == Shape::dragonfly) return "router";
  return tier == 0 ? "leaf" : tier == 1 ? "spine" : tier == 2 ? "core" : fmt::format("tier{}", tier);
}

std::string cable_tier_name(const FabricSpec& fabric, int tier) {
  if (tier > 0 && fabric.topology == Shape::dragonfly) return tier == 1 ? "in a group" : "between groups";
  return (tier == 0 ? "node" : tier_name(fabric, tier - 1)) + " to " + tier_name(fabric, tier);
}

Reach reach_of(const Machine& machine, int tier) {
  if (tier > 0) return tier == 1 ? Reach::multimode : Reach::single_mode;
  const FabricSpec& fabric = machine.fabric;
  const int nodes_on_a_leaf = fabric.rail_optimized
                                  ? machine.nodes()
                                  : std::min(machine.nodes(), fabric.switch_ports / 2 / fabric.nics_per_node);
  return nodes_on_a_leaf <= nodes_within_copper ? Reach::copper : Reach::multimode;
}

FabricSummary summarize_fabric(const Machine& machine, const std::optional<StorageTraffic>& storage) {
  const Topology topology(machine);
  FabricSummary summary;
  if (machine.nodes() == 1) return summary;
  const SwitchNetwork& switches = topology.switches();
  summary.switches_per_tier = switches.switches_per_tier();
  summary.cables_per_tier = {machine.nodes() * machine.fabric.nics_per_node};
  const int half_the_nodes = machine.nodes() / 2;
  summary.bisection = half_the_nodes * machine.fabric.nics_per_node * machine.fabric.nic_speed;
  for (int level = 0; level < count_of(switches.levels()); ++level) {
    const SwitchNetwork::Level& shape = switches.levels()[level];
    summary.cables_per_tier.push_back(shape.blocks * shape.uplinks / (switches.twin({level, 0, 0}) ? 2 : 1));
    Bandwidth surviving;
    for (int block = 0; block < shape.blocks; ++block) {
      for (int index = 0; index < (topology.hashes() ? shape.uplinks : 1); ++index)
        surviving += topology.capacity(topology.switch_link({{level, block, index}}));
    }
    if (shape.blocks > 1) summary.bisection = std::min(summary.bisection, surviving * switches.share_across_cut(level));
  }
  add_compute_fabric(machine, summary);
  summary.cost = total(summary.bill, &BillLine::unit_price);
  add_other_networks(machine, storage, summary.bill);
  return summary;
}

}  // namespace flopcast::core
