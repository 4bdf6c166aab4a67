#include "models/collectives/footprint.hpp"

#include <algorithm>
#include <bit>
#include <unordered_set>

#include "models/base/random.hpp"

namespace flopcast::core {
namespace {

// Up to this size an exchange under ECMP hashes every pair, as the exact simulation does.
constexpr int most_gpus_hashed_in_pairs = 256;

struct Use {
  int footprint;
  SecondsPerByte time;
};

struct LinkClass {
  LinkKind kind;
  std::vector<Use> uses;  // by ascending footprint
  SecondsPerByte sum;
  std::uint64_t mask = 0;  // of its footprints, modulo 64
};

bool dominates(const LinkClass& busier, const LinkClass& other) {
  if (busier.kind != other.kind || (other.mask & ~busier.mask) != 0) return false;
  auto at = busier.uses.begin();
  for (const Use& use : other.uses) {
    while (at != busier.uses.end() && at->footprint < use.footprint) ++at;
    if (at == busier.uses.end() || at->footprint != use.footprint || at->time < use.time * (1 - 1e-6)) return false;
  }
  return true;
}

// What the footprints together put on one link.
struct LinkTally {
  std::uint64_t signature = 0;  // of the loads
  float fullest = 0;            // were every footprint to run as fast as its own busiest link allows
  int class_index = unclassed;

  static constexpr int unclassed = -1, duplicate = -2;
};

// NICs and uplinks lose the same to the protocol, so they can be compared.
SecondsPerByte busiest_like(LinkKind kind, const Bottlenecks& bottlenecks) {
  return kind == LinkKind::nic || kind == LinkKind::uplink
             ? std::max(bottlenecks.busiest.of(LinkKind::nic), bottlenecks.busiest.of(LinkKind::uplink))
             : bottlenecks.busiest.of(kind);
}

std::vector<LinkTally> tally_links(std::span<const Footprint* const> footprints, const Topology& topology) {
  std::vector<LinkTally> tallies(topology.link_count());
  for (int i = 0; i < count_of(footprints); ++i) {
    for (const auto [link, load] : footprints[i]->loads) {
      const SecondsPerByte time = load / topology.capacity(link);
      const LinkKind kind = topology.kind_of(link);
      const auto rounded = std::bit_cast<std::uint32_t>(static_cast<float>(time.base()));
      LinkTally& tally = tallies[link];
      tally.signature = hash_of(tally.signature, (std::uint64_t{rounded} << 32) + 4 * i + static_cast<int>(kind));
      tally.fullest += static_cast<float>(time / busiest_like(kind, footprints[i]->bottlenecks));
    }
  }
  return tallies;
}

// Of the links that could ever fill, one for each distinct set of loads.
std::vector<LinkClass> distinct_links(std::span<const Footprint* const> footprints, const Topology& topology) {
  std::vector<LinkTally> tallies = tally_links(footprints, topology);
  std::unordered_set<std::uint64_t> seen;
  std::vector<LinkClass> classes;
  for (int i = 0; i < count_of(footprints); ++i) {
    for (const auto [link, load] : footprints[i]->loads) {
      LinkTally& tally = tallies[link];
      if (!(tally.fullest > 1 - 1e-5)) continue;
      if (tally.class_index == LinkTally::unclassed) {
        const bool first = seen.insert(tally.signature).second;
        tally.class_index = first ? count_of(classes) : LinkTally::duplicate;
        if (first) classes.push_back({topology.kind_of(link)});
      }
      if (tally.class_index == LinkTally::duplicate) continue;
      LinkClass& kept = classes[tally.class_index];
      kept.uses.push_back({i, load / topology.capacity(link)});
      kept.sum += kept.uses.back().time;
      kept.mask |= std::uint64_t{1} << (i % 64);
    }
  }
  return classes;
}

}  // namespace

void Bottlenecks::widen(const Bottlenecks& other) {
  ranks = std::max(ranks, other.ranks);
  domains = std::max(domains, other.domains);
  per_domain = std::max(per_domain, other.per_domain);
  switches = std::max(switches, other.switches);
  least_share = std::min(least_share, other.least_share);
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
    bottlenecks.least_share = std::min(bottlenecks.least_share, edge.share);
  };
  const bool by_counting =
      pattern == Pattern::exchange && (!topology.hashes() || topology.gpus() > most_gpus_hashed_in_pairs);
  for (const std::vector<int>& gpus : groups) {
    bottlenecks.widen(shape_of(topology, gpus));
    if (!by_counting) {
      for_each_edge(pattern, topology, gpus, add);
      continue;
    }
    router.exchange(gpus, 1.0 / count_of(gpus));
    const auto leaf = [&](int gpu) { return topology.switches().leaf_of(gpu / topology.gpus_per_node(), 0); };
    bottlenecks.switches = std::max<double>(
        bottlenecks.switches, topology.switches().switches_between(leaf(gpus.front()), leaf(gpus.back())));
  }
  if (pattern == Pattern::exchange) bottlenecks.least_share = 1.0 / bottlenecks.ranks;
  if (edges > 0) bottlenecks.switches = switches / edges;
  footprint.loads = router.take(communicator);
  for (const auto [link, load] : footprint.loads) {
    SecondsPerByte& busiest = bottlenecks.busiest.of(topology.kind_of(link));
    busiest = std::max(busiest, load / topology.capacity(link));
    if (topology.kind_of(link) == LinkKind::nic) bottlenecks.nic_load = std::max(bottlenecks.nic_load, load);
  }
  bottlenecks.lightest = bottlenecks.busiest;
  return footprint;
}

Path path_of(const std::vector<LinkLoad>& loads, const Topology& topology) {
  Path path;
  path.reserve(loads.size());
  for (const auto [link, load] : loads) path.push_back({link, topology.kind_of(link), load / topology.capacity(link)});
  return path;
}

std::vector<Path> fold(std::span<const Footprint* const> footprints, const Topology& topology) {
  std::vector<LinkClass> classes = distinct_links(footprints, topology);
  std::ranges::stable_sort(classes, std::greater{}, &LinkClass::sum);
  std::vector<Path> paths(footprints.size());
  std::vector<const LinkClass*> kept;
  for (const LinkClass& candidate : classes) {
    // Whatever dominates a link carries all its footprints too, so only the shortest of their paths needs a look.
    const Use rarest =
        std::ranges::min(candidate.uses, {}, [&](const Use& use) { return paths[use.footprint].size(); });
    const auto dominated_by = [&](const LinkUse& use) { return dominates(*kept[use.link], candidate); };
    if (std::ranges::any_of(paths[rarest.footprint], dominated_by)) continue;
    for (const Use& use : candidate.uses) paths[use.footprint].push_back({count_of(kept), candidate.kind, use.time});
    kept.push_back(&candidate);
  }
  return paths;
}

}  // namespace flopcast::core
