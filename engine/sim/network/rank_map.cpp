#include "engine/sim/network/rank_map.hpp"

#include <algorithm>

#include "models/base/percentile.hpp"
#include "models/base/random.hpp"

namespace flopcast::core {
namespace {

constexpr int folds_kept = 2048;

struct FoldInput {
  PlacedMesh placed;
  std::set<CommunicatorRoutes::Use> uses;
  auto operator<=>(const FoldInput&) const = default;
};

struct FoldedRoutes {
  std::vector<Route> routes;  // by use, then by stage; the neighbours' comes last
  int links = 0;
};

// No two GPUs are quite as fast. A stage's speeds are the quantiles of their spread, so that only who has which is
// drawn.
std::vector<double> slowness_of_stage(CommunicatorRoutes& routes, int stage) {
  const Machine& machine = routes.machine();
  const DeviceMesh& mesh = routes.placed().mesh;
  const int count = mesh.ranks() / mesh.pp, turn = RandomStream(routes.placed().seed, "speed", stage).below(count);
  std::vector<double> slowness(count);
  for (int i = 0; i < count; ++i)
    slowness[i] = 1 + machine.gpu.architecture.speed_spread * quantile_of_rank((i + turn) % count, count);
  for (const Fault& fault : machine.faults) {
    if (fault.kind != FaultKind::gpu) continue;
    const std::vector<int>& gpus = routes.groups().stage_gpus(stage);
    const auto found = std::ranges::find(gpus, fault.node * machine.gpus_per_node + fault.gpu);
    if (found != gpus.end()) slowness[found - gpus.begin()] /= fault.speed;
  }
  return slowness;
}

FoldedRoutes fold_uses(CommunicatorRoutes& routes) {
  std::vector<const Footprint*> all;
  for (const auto& [communicator, pattern] : routes.uses()) {
    for (int stage = 0; stage < routes.placed().mesh.pp; ++stage)
      all.push_back(&routes.footprint(communicator, pattern, stage));
  }
  const Footprint neighbours = routes.neighbours_footprint();
  all.push_back(&neighbours);

  FoldedRoutes folded;
  for (Path& path : fold(all, routes.topology())) {
    for (const LinkUse& use : path) folded.links = std::max(folded.links, use.link + 1);
    folded.routes.push_back(folded_route(std::move(path), all[folded.routes.size()]->bottlenecks));
  }
  return folded;
}

// A stage's ranks move in step, at the pace of the slowest GPU and the busiest link among them.
RankMap map_folded(CommunicatorRoutes& routes, Context& context) {
  const auto folded =
      context.cached(FoldInput{routes.placed(), routes.uses()}, folds_kept, [&] { return fold_uses(routes); });
  const Machine& machine = routes.machine();
  const int stages = routes.placed().mesh.pp, count = routes.placed().mesh.ranks() / stages;
  const double slowest = 1 + machine.gpu.architecture.speed_spread * quantile_of_rank(count - 1, count);

  RankMap map{.neighbours = folded->routes.back(), .links = folded->links};
  for (int stage = 0; stage < stages; ++stage) {
    map.ranks.push_back({stage, machine.faults.empty() ? slowest : std::ranges::max(slowness_of_stage(routes, stage))});
    for (std::size_t i = 0; i < communicator_count; ++i) {
      const auto communicator = static_cast<Communicator>(i);
      map.ranks.back().channels[i] = count_of(map.channels);
      map.channels.push_back({{stage}, is_pipeline(communicator) ? receiving_stage(communicator, stage, stages) : -1});
    }
  }
  auto route = folded->routes.begin();
  for (const auto& [communicator, pattern] : routes.uses()) {
    for (const Rank& rank : map.ranks) map.channels[rank.channels[index_of(communicator)]].routes[pattern] = *route++;
  }
  return map;
}

void add_channel(CommunicatorRoutes& routes, Communicator communicator, const std::vector<int>& group,
                 const std::vector<int>& rank_of_gpu, RankMap& map) {
  Channel channel;
  for (const int gpu : group) channel.ranks.push_back(rank_of_gpu[gpu]);
  if (is_pipeline(communicator)) {
    channel.receiver = channel.ranks.back();
    channel.ranks.pop_back();
  }
  for (const CommunicatorRoutes::Use& use : routes.uses()) {
    if (use.first == communicator) channel.routes[use.second] = routes.route(use, group);
  }
  for (const int rank : channel.ranks) map.ranks[rank].channels[index_of(communicator)] = count_of(map.channels);
  map.channels.push_back(std::move(channel));
}

RankMap map_by_rank(CommunicatorRoutes& routes) {
  const int stages = routes.placed().mesh.pp;
  RankMap map{.links = routes.topology().link_count()};
  std::vector<int> rank_of_gpu(routes.topology().gpus());
  for (int stage = 0; stage < stages; ++stage) {
    const std::vector<double> slowness = slowness_of_stage(routes, stage);
    for (std::size_t i = 0; i < slowness.size(); ++i) {
      rank_of_gpu[routes.groups().stage_gpus(stage)[i]] = count_of(map.ranks);
      map.ranks.push_back({stage, slowness[i]});
    }
  }
  for (std::size_t i = 0; i < communicator_count; ++i) {
    const auto communicator = static_cast<Communicator>(i);
    for (int stage = 0; stage < stages; ++stage) {
      for (const std::vector<int>& group : routes.groups().groups(communicator, stage))
        add_channel(routes, communicator, group, rank_of_gpu, map);
    }
  }
  const Footprint neighbours = routes.neighbours_footprint();
  map.neighbours = folded_route(path_of(neighbours.loads, routes.topology()), neighbours.bottlenecks);
  return map;
}

}  // namespace

RankMap map_ranks(CommunicatorRoutes& routes, Context& context) {
  RankMap map = routes.fidelity() == Fidelity::folded ? map_folded(routes, context) : map_by_rank(routes);
  const Machine& machine = routes.machine();
  const double goodput = machine.fabric.transport.goodput;
  map.neighbours_transfer.efficiency = {{machine.gpu.architecture.link_efficiency, 1, goodput, goodput}};
  return map;
}

}  // namespace flopcast::core
