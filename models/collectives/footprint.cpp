#include "models/collectives/footprint.hpp"

#include <algorithm>

#include "models/base/random.hpp"

namespace flopcast::core {
namespace {

// Up to this many queue pairs in all, an exchange under ECMP hashes every one, as the exact simulation does. Beyond it
// each cable carries so many that one draw of them is much like another.
constexpr double most_queue_pairs_hashed = 1 << 20;

// Over the uplinks that leave the same block, in the same direction.
SecondsPerByte even_share(LinkId uplink, const std::vector<LinkLoad>& loads, const Topology& topology) {
  Crossing cable = topology.crossing_of(uplink);
  const int cables = topology.hashes() ? topology.switches().levels()[cable.uplink.level].uplinks : 1;
  cable.uplink.index = 0;
  const LinkId first = topology.switch_link(cable);
  cable.uplink.index = cables - 1;
  const LinkId last = topology.switch_link(cable);
  double sum = 0;
  for (const auto [link, load] : loads) {
    if (link >= first && link <= last && (link - first) % 2 == 0) sum += load;
  }
  return sum / cables / topology.capacity(uplink);
}

void find_busiest(Footprint& footprint, const Topology& topology) {
  Bottlenecks& bottlenecks = footprint.bottlenecks;
  for (const auto [link, load] : footprint.loads) {
    const LinkKind kind = topology.kind_of(link);
    if (kind == LinkKind::nic) bottlenecks.nic_load = std::max(bottlenecks.nic_load, load);
    const SecondsPerByte time = load / topology.capacity(link);
    if (time <= bottlenecks.busiest.of(kind)) continue;
    bottlenecks.busiest.of(kind) = time;
    if (kind == LinkKind::uplink) bottlenecks.busiest_uplink = link;
  }
  if (bottlenecks.busiest_uplink >= 0)
    bottlenecks.even_uplink = even_share(bottlenecks.busiest_uplink, footprint.loads, topology);
  bottlenecks.lightest = bottlenecks.busiest;

  ByLinkKind<SecondsPerByte> busiest = bottlenecks.busiest;
  busiest.of(LinkKind::nic) = std::max(busiest.of(LinkKind::nic), busiest.of(LinkKind::uplink));
  footprint.fullness.resize(footprint.loads.size());
  std::ranges::transform(footprint.loads, footprint.fullness.begin(), [&](const LinkLoad& each) {
    return static_cast<float>(each.load /
                              (topology.capacity(each.link) * busiest.of(compared_as(topology.kind_of(each.link)))));
  });
}

}  // namespace

void Bottlenecks::widen(const Bottlenecks& other) {
  ranks = std::max(ranks, other.ranks);
  domains = std::max(domains, other.domains);
  per_domain = std::max(per_domain, other.per_domain);
  switches = std::max(switches, other.switches);
  if (other.busiest.of(LinkKind::uplink) > busiest.of(LinkKind::uplink)) {
    busiest_uplink = other.busiest_uplink;
    even_uplink = other.even_uplink;
  }
  nic_load = std::max(nic_load, other.nic_load);
  for (std::size_t kind = 0; kind < link_kinds; ++kind) busiest[kind] = std::max(busiest[kind], other.busiest[kind]);
}

Bottlenecks shape_of(const Topology& topology, std::span<const int> gpus) {
  Bottlenecks shape{count_of(gpus), 0, 1};
  int run = 0, last = -1;
  for (const int gpu : gpus) {
    const int domain = topology.domain_of(gpu);
    run = domain == last ? run + 1 : 1;
    if (domain != last) ++shape.domains;
    shape.per_domain = std::max(shape.per_domain, run);
    last = domain;
  }
  return shape;
}

Footprint footprint_of(Pattern pattern, const Groups& groups, std::uint64_t communicator, const Topology& topology,
                       Router& router) {
  Footprint footprint;
  Bottlenecks& bottlenecks = footprint.bottlenecks;
  double switches = 0, edges = 0;
  const std::function<void(const Edge&)> add = [&](const Edge& edge) {
    const int passed = route(edge, pattern, communicator, router);
    if (passed == 0) return;
    switches += passed;
    ++edges;
  };
  const double queue_pairs = 1.0 * topology.gpus() * count_of(groups.front()) * topology.queue_pairs();
  const bool by_counting =
      pattern == Pattern::exchange && (!topology.hashes() || queue_pairs > most_queue_pairs_hashed);
  for (const std::vector<int>& gpus : groups) {
    bottlenecks.widen(shape_of(topology, gpus));
    if (!by_counting) {
      for_each_edge(pattern, topology, gpus, add, Lanes::merged);
      continue;
    }
    router.exchange(gpus, 1.0 / count_of(gpus));
    const auto leaf = [&](int gpu) { return topology.switches().leaf_of(gpu / topology.gpus_per_node(), 0); };
    bottlenecks.switches = std::max<double>(
        bottlenecks.switches, topology.switches().switches_between(leaf(gpus.front()), leaf(gpus.back())));
  }

  if (edges > 0) bottlenecks.switches = switches / edges;
  footprint.loads = router.take(hash_of(communicator, groups.front().front()));
  find_busiest(footprint, topology);
  return footprint;
}

Footprint combined(std::span<const Footprint* const> parts, const Topology& topology) {
  Footprint all;
  std::vector<LinkLoad> loads;
  for (const Footprint* part : parts) {
    all.bottlenecks.widen(part->bottlenecks);
    loads.insert(loads.end(), part->loads.begin(), part->loads.end());
  }
  std::ranges::stable_sort(loads, {}, &LinkLoad::link);
  for (const LinkLoad& each : loads) {
    if (all.loads.empty() || all.loads.back().link != each.link) all.loads.push_back({each.link});
    all.loads.back().load += each.load;
  }
  find_busiest(all, topology);
  return all;
}

double sender_share(Pattern pattern, const Bottlenecks& shape) {
  if (shape.domains == 1 || pattern == Pattern::shift) return 1;
  if (pattern == Pattern::exchange) return std::max(1.0, 1.0 * shape.ranks - shape.per_domain) / shape.ranks;
  // In the double tree, half of a channel's share goes to each of two parents and two children.
  const bool both_ways = shape.domains > 2 && (pattern == Pattern::tree || pattern == Pattern::nvls_tree);
  return (both_ways ? 2.0 : 1.0) / std::min(most_channels, shape.per_domain);
}

Path path_of(const std::vector<LinkLoad>& loads, const Topology& topology) {
  Path path;
  path.reserve(loads.size());
  for (const auto [link, load] : loads) path.push_back({link, topology.kind_of(link), load / topology.capacity(link)});
  return path;
}

}  // namespace flopcast::core
