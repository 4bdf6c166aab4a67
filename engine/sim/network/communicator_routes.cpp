#include "engine/sim/network/communicator_routes.hpp"

#include <algorithm>

#include "engine/sim/core/parallel.hpp"
#include "models/base/percentile.hpp"
#include "models/base/random.hpp"

namespace flopcast::core {
namespace {

constexpr int topologies_kept = 64, bottlenecks_kept = 8192;
// A second router is as large as the topology, which only a large job repays.
constexpr int least_ranks_for_two_routers = 2048;

// With no pattern, it asks for the groups' shape alone.
struct BottlenecksInput {
  Communicator communicator;
  std::optional<Pattern> pattern;
  PlacedMesh placed;
  auto operator<=>(const BottlenecksInput&) const = default;
};

}  // namespace

std::shared_ptr<const Topology> topology_of(const TopologySpec& spec, Context& context) {
  return context.cached(spec, topologies_kept, [&] { return Topology(spec); });
}

double slowest_among(const Gpu& gpu, int count) {
  return 1 + gpu.architecture.speed_spread * quantile_of_rank(count - 1, count);
}

CommunicatorRoutes::CommunicatorRoutes(const Machine& machine, PlacedMesh placed, Fidelity fidelity, double efficiency,
                                       Context& context, double latency_share)
    : machine_(machine),
      placed_(std::move(placed)),
      fidelity_(fidelity),
      efficiency_(efficiency),
      latency_share_(latency_share),
      context_(context),
      topology_(topology_of(placed_.topology, context)),
      slowest_gpu_(slowest_among(machine.gpu, placed_.mesh.ranks() / placed_.mesh.pp)) {
  if (fidelity == Fidelity::even) even_loads_.emplace(placed_.topology, topology_->switches(), placed_.mesh);
}

const ProcessGroups& CommunicatorRoutes::groups() {
  return groups_ ? *groups_ : groups_.emplace(placed_.topology, placed_.mesh, placed_.seed, placed_.nodes);
}

Router& CommunicatorRoutes::router(int which) {
  return routers_[which] ? *routers_[which] : routers_[which].emplace(*topology_);
}

std::uint64_t CommunicatorRoutes::hash_for(Communicator communicator) const {
  return hash_of(placed_.seed, index_of(communicator));
}

const Bottlenecks& CommunicatorRoutes::shape(Communicator communicator) {
  if (const auto known = shapes_.find(communicator); known != shapes_.end()) return known->second;
  if (even_loads_) return shapes_[communicator] = even_loads_->shape(communicator);
  return shapes_[communicator] = *context_.cached(BottlenecksInput{communicator, {}, placed_}, bottlenecks_kept,
                                                  [&] { return groups().widest_shape(communicator, *topology_); });
}

const Footprint& CommunicatorRoutes::footprint(Communicator communicator, Pattern pattern, int stage) {
  const Use use{communicator, pattern};
  if (const auto known = footprints_.find(use); known != footprints_.end()) return known->second[stage];
  const ProcessGroups& all = groups();
  const int stages = placed_.mesh.pp,
            routers = stages > 1 && placed_.mesh.ranks() >= least_ranks_for_two_routers ? 2 : 1;
  std::vector<Footprint> by_stage(stages);
  for_each_index(routers, [&](int first) {
    for (int each = first; each < stages; each += routers) {
      context_.throw_if_cancelled();
      by_stage[each] =
          footprint_of(pattern, all.groups(communicator, each), hash_for(communicator), *topology_, router(first));
    }
  });
  return (footprints_[use] = std::move(by_stage))[stage];
}

Footprint CommunicatorRoutes::footprint(Use use, const Groups& some) {
  context_.throw_if_cancelled();
  return footprint_of(use.second, some, hash_for(use.first), *topology_, router());
}

Bottlenecks CommunicatorRoutes::over_stages(Communicator communicator, Pattern pattern) {
  // Groups that each lie in one domain are all alike.
  if (shape(communicator).domains == 1)
    return footprint_of(pattern, {groups().groups(communicator, 0).front()}, 0, *topology_, router()).bottlenecks;
  Bottlenecks widest = footprint(communicator, pattern, 0).bottlenecks;
  for (int stage = 1; stage < placed_.mesh.pp; ++stage) {
    const Bottlenecks& own = footprint(communicator, pattern, stage).bottlenecks;
    widest.widen(own);
    for (std::size_t kind = 0; kind < link_kinds; ++kind)
      widest.lightest[kind] = std::min(widest.lightest[kind], own.busiest[kind]);
  }
  return widest;
}

const Bottlenecks& CommunicatorRoutes::bottlenecks(Communicator communicator, Pattern pattern) {
  const Use use{communicator, pattern};
  if (const auto known = bottlenecks_.find(use); known != bottlenecks_.end()) return known->second;
  if (even_loads_) return bottlenecks_[use] = even_loads_->bottlenecks(communicator, pattern);
  return bottlenecks_[use] = *context_.cached(BottlenecksInput{communicator, pattern, placed_}, bottlenecks_kept,
                                              [&] { return over_stages(communicator, pattern); });
}

bool CommunicatorRoutes::is_private(Communicator communicator) {
  if (fidelity_ == Fidelity::exact || !is_within_layer(communicator)) return false;
  return is_bound(fidelity_) || shape(communicator).domains == 1;
}

const Transfer* CommunicatorRoutes::transfer(Communicator communicator, Collective collective, Bytes size,
                                             double pieces) {
  if (size <= Bytes{} || group_size(placed_.mesh, communicator) == 1) return nullptr;
  const auto [known, added] = transfers_.try_emplace({communicator, collective, size, pieces});
  Transfer& result = known->second;
  if (!added) return &result;

  const Call call{collective, size / pieces, Algorithm::automatic, is_pipeline(communicator), efficiency_,
                  {},         latency_share_};
  result =
      *tune(call, machine_, shape(communicator), [&](Pattern pattern) { return bottlenecks(communicator, pattern); });
  result.latency *= pieces;
  result.volume *= pieces;
  result.time_alone *= pieces;
  result.least_time *= pieces;
  result.sending = {pieces * result.sending.node, pieces * result.sending.uplink};
  if (fidelity_ == Fidelity::alone) result.latency = result.least_time;  // it has no flows to wait for
  if (const auto stretch = stretches_.find(communicator); stretch != stretches_.end()) {
    result.pace = stretch->second * (result.time_alone - result.latency) / result.volume;
    result.time_alone = result.least_time = result.latency + result.pace * result.volume;
  }
  if (!is_private(communicator)) uses_.insert({communicator, result.pattern});
  return &result;
}

const Footprint& CommunicatorRoutes::neighbours_footprint() {
  if (neighbours_) return *neighbours_;
  if (placed_.neighbours == Neighbours::none || placed_.mesh.ranks() + 2 > placed_.topology.gpus)
    return neighbours_.emplace();
  std::vector<int> others = groups().other_gpus(placed_.topology);
  if (others.size() < 2) return neighbours_.emplace();
  return neighbours_.emplace(footprint_of(neighbours_pattern(), {std::move(others)},
                                          hash_of(placed_.seed, communicator_count), *topology_, router()));
}

std::optional<SharedUplink> CommunicatorRoutes::most_shared(Use use) {
  const Footprint& neighbours = neighbours_footprint();
  if (neighbours.loads.empty()) return std::nullopt;
  // Senders get equal shares, which sets how much the neighbours move for each byte of ours.
  const double pace =
      sender_share(use.second, shape(use.first)) / sender_share(neighbours_pattern(), neighbours.bottlenecks);
  std::vector<double> theirs(topology_->link_count());
  for (const auto [link, load] : neighbours.loads) {
    if (topology_->kind_of(link) == LinkKind::uplink) theirs[link] = load * pace;
  }
  std::optional<SharedUplink> worst;
  for (int stage = 0; stage < placed_.mesh.pp; ++stage) {
    for (const auto [link, load] : footprint(use.first, use.second, stage).loads) {
      if (theirs[link] == 0) continue;
      const Bandwidth capacity = topology_->capacity(link);
      const SharedUplink each{link, load / capacity, (load + theirs[link]) / capacity};
      if (!worst || each.shared > worst->shared) worst = each;
    }
  }
  return worst;
}

Route CommunicatorRoutes::route(Use use, const std::vector<int>& group) {
  return exact_route(use.second, group, hash_for(use.first), *topology_, router());
}

}  // namespace flopcast::core
