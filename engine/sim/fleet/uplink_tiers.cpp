#include "engine/sim/fleet/uplink_tiers.hpp"

#include <algorithm>
#include <set>
#include "models/collectives/footprint.hpp"
#include "models/fabric/switch_network.hpp"

namespace flopcast::core {
namespace {

UplinkTier tier_at(const SwitchNetwork& switches, int level, const Machine& machine, int nodes_per_domain) {
  const FabricSpec& fabric = machine.fabric;
  std::set<int> rails;
  for (int nic = 0; nic < fabric.nics_per_node; ++nic) rails.insert(switches.block_of(switches.leaf_of(0, nic), level));
  UplinkTier tier{.choices = switches.levels()[level].uplinks};
  tier.cables = tier.choices * count_of(rails);
  tier.capacity = tier.cables * fabric.nic_speed / (fabric.routing == Routing::adaptive ? switches.detour(level) : 1);
  // What stays in a scale-up domain crosses no switch, so a domain is all in the block of its first node.
  for (int node = 0; node < machine.nodes(); ++node)
    tier.block_of.push_back(switches.block_of(switches.leaf_of(node - node % nodes_per_domain, 0), level));
  return tier;
}

void add_outflow(std::vector<Outflow>& outflows, int block, Bandwidth rate, double connections) {
  outflows.push_back({block, connections * rate, connections});
}

std::vector<Outflow> by_block(std::vector<Outflow> outflows) {
  std::ranges::stable_sort(outflows, {}, &Outflow::block);
  std::vector<Outflow> merged;
  for (const Outflow& each : outflows) {
    if (merged.empty() || merged.back().block != each.block) merged.push_back({each.block});
    merged.back().rate += each.rate;
    merged.back().connections += each.connections;
  }
  return merged;
}

void add_exchange(std::vector<Outflow>& outflows, std::vector<int> blocks, Bandwidth rate) {
  std::ranges::sort(blocks);
  for (auto first = blocks.begin(); first != blocks.end();) {
    const auto last = std::upper_bound(first, blocks.end(), *first);
    const auto inside = static_cast<double>(last - first);
    if (inside < count_of(blocks)) add_outflow(outflows, *first, rate, inside * (count_of(blocks) - inside));
    first = last;
  }
}

}  // namespace

UplinkTiers uplink_tiers(const Machine& machine) {
  const FabricSpec& fabric = machine.fabric;
  const auto switches = make_switch_network(topology_spec(machine));
  UplinkTiers all{.nodes_per_domain = std::max(1, machine.scale_up_domain / machine.gpus_per_node),
                  .nics_per_node = fabric.nics_per_node,
                  .node_rate = fabric.nics_per_node * fabric.nic_speed,
                  .queue_pairs = fabric.routing == Routing::ecmp ? fabric.queue_pairs : 0};
  for (int level = 0; level < count_of(switches->levels()); ++level) {
    UplinkTier tier = tier_at(*switches, level, machine, all.nodes_per_domain);
    int inside = 0;
    while (inside < machine.nodes() && tier.block_of[inside] == tier.block_of.front()) ++inside;
    // No more can leave a block than its own NICs send, nor than the others' take.
    const int senders = std::min(inside, machine.nodes() - inside);
    const bool thin = (senders - all.nodes_per_domain + 1) * all.node_rate > above_a_nic * tier.capacity;
    if (senders > 0 && (thin || all.queue_pairs > 0)) all.tiers.push_back(std::move(tier));
  }
  return all;
}

std::vector<Outflow> outflows_of(const TrafficKind& kind, std::span<const int> blocks) {
  std::vector<Outflow> outflows;
  std::vector<int> own;
  for (const NodeGroup& group : kind.groups) {
    own.assign(blocks.begin(), group.nodes.empty() ? blocks.end() : blocks.begin());
    for (const int place : group.nodes) own.push_back(blocks[std::min(place, count_of(blocks) - 1)]);
    if (kind.pattern == GroupPattern::exchange) {
      add_exchange(outflows, own, group.nodes.empty() ? group.rate / (count_of(own) - 1) : group.rate);
      continue;
    }
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (own[i] != own[(i + 1) % own.size()]) add_outflow(outflows, own[i], group.rate, 1);
    }
  }
  return by_block(std::move(outflows));
}

}  // namespace flopcast::core
