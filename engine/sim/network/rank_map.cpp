#include "engine/sim/network/rank_map.hpp"

#include <algorithm>
#include <deque>
#include <ranges>

#include "models/collectives/link_folding.hpp"

namespace flopcast::core {
namespace {

constexpr int folds_kept = 2048;

struct FoldInput {
  PlacedMesh placed;
  std::set<CommunicatorRoutes::Use> uses;
  auto operator<=>(const FoldInput&) const = default;
};

// The routes of one use in one stage: one for each class, or one that they all share.
using StageRoutes = std::vector<Route>;

struct FoldedRoutes {
  std::map<CommunicatorRoutes::Use, std::vector<StageRoutes>> routes;
  Route neighbours;
  int links = 0;
};

// With no classes, each stage has one route.
FoldedRoutes fold_uses(CommunicatorRoutes& routes, const std::vector<ReplicaClass>& classes) {
  FoldedRoutes folded;
  std::deque<Footprint> joining;
  std::vector<FoldedFootprint> all;
  int traffic = 0;
  std::vector<std::pair<Route*, Pattern>> places;
  const auto add = [&](const Footprint& footprint, Route& route, Pattern pattern) {
    all.push_back({&footprint, traffic});
    places.emplace_back(&route, pattern);
  };
  for (const auto& use : routes.uses()) {
    const bool apart = !classes.empty() && classes.front().footprints.contains(use);
    auto& stages = folded.routes[use] = std::vector(routes.placed().mesh.pp, StageRoutes(apart ? classes.size() : 1));
    for (int stage = 0; stage < count_of(stages); ++stage) {
      if (classes.empty()) add(routes.footprint(use.first, use.second, stage), stages[stage].front(), use.second);
      if (!classes.empty() && !apart) {
        for (const std::vector<int>& group : routes.groups().groups(use.first, stage))
          add(joining.emplace_back(routes.footprint(use, {group})), stages[stage].front(), use.second);
      }
      for (std::size_t i = 0; apart && i < classes.size(); ++i) {
        for (const Footprint& group : classes[i].footprints.at(use)[stage]) add(group, stages[stage][i], use.second);
      }
    }
    ++traffic;
  }
  const Footprint& neighbours = routes.neighbours_footprint();
  add(neighbours, folded.neighbours, routes.neighbours_pattern());

  std::vector<Path> paths = fold(all, routes.topology());
  for (std::size_t i = 0; i < paths.size(); ++i) {
    for (const LinkUse& use : paths[i]) folded.links = std::max(folded.links, use.link + 1);
    // A lane of its own, so that a quick group leaves the links to the others.
    Route one = folded_route(std::move(paths[i]), places[i].second, all[i].footprint->bottlenecks);
    std::ranges::move(one.lanes, std::back_inserter(places[i].first->lanes));
  }
  return folded;
}

// A stage's channels of one communicator. Where the classes share a route they share a channel, and wait for each
// other.
void add_folded_channels(const FoldedRoutes& folded, Communicator communicator, int stage, int stages, RankMap& map) {
  const int classes = count_of(map.ranks) / stages, first = count_of(map.channels);
  auto own = std::views::filter(folded.routes, [&](const auto& each) { return each.first.first == communicator; });

  const bool shared = !own.empty() && own.front().second[stage].size() == 1;
  map.channels.resize(first + (shared ? 1 : classes));
  for (int each = 0; each < classes; ++each) {
    const int rank = stage * classes + each, index = shared ? 0 : each;
    Channel& channel = map.channels[first + index];
    map.ranks[rank].channels[index_of(communicator)] = first + index;
    channel.ranks.push_back(rank);
    if (is_pipeline(communicator)) channel.receiver = receiving_stage(communicator, stage, stages) * classes + each;
    for (const auto& [use, by_stage] : own) channel.routes.try_emplace(use.second, by_stage[stage][index]);
  }
}

RankMap map_folded(const FoldedRoutes& folded, const std::vector<ReplicaClass>& classes) {
  RankMap map{.neighbours = folded.neighbours, .links = folded.links};
  const int stages = count_of(classes.front().slowness);
  for (int stage = 0; stage < stages; ++stage) {
    for (const ReplicaClass& each : classes) map.ranks.push_back({stage, each.slowness[stage]});
  }
  for (int stage = 0; stage < stages; ++stage) {
    for (std::size_t i = 0; i < communicator_count; ++i)
      add_folded_channels(folded, static_cast<Communicator>(i), stage, stages, map);
  }
  return map;
}

ReplicaClass all_replicas(CommunicatorRoutes& routes) {
  const bool alike = routes.machine().faults.empty() || routes.fidelity() == Fidelity::even;
  ReplicaClass all;
  for (int stage = 0; stage < routes.placed().mesh.pp; ++stage)
    all.slowness.push_back(alike ? routes.slowest_gpu() : std::ranges::max(slowness_of_stage(routes, stage)));
  return all;
}

RankMap map_in_lockstep(CommunicatorRoutes& routes, Context& context) {
  const auto folded =
      context.cached(FoldInput{routes.placed(), routes.uses()}, folds_kept, [&] { return fold_uses(routes, {}); });
  return map_folded(*folded, {all_replicas(routes)});
}

RankMap map_for_bound(CommunicatorRoutes& routes) {
  const bool even = routes.fidelity() == Fidelity::even;
  const int stages = routes.placed().mesh.pp;
  FoldedRoutes folded{.links = even ? routes.even_loads().link_count() : 0};
  for (const auto& [communicator, pattern] : routes.uses()) {
    std::vector<StageRoutes>& by_stage = folded.routes[{communicator, pattern}] = std::vector(stages, StageRoutes(1));
    const Bottlenecks& loads = routes.bottlenecks(communicator, pattern);
    for (int stage = 0; even && stage < stages; ++stage)
      by_stage[stage].front() = folded_route(routes.even_loads().path(communicator, loads, stage), pattern, loads);
  }
  return map_folded(folded, {all_replicas(routes)});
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
  const Footprint& neighbours = routes.neighbours_footprint();
  map.neighbours =
      folded_route(path_of(neighbours.loads, routes.topology()), routes.neighbours_pattern(), neighbours.bottlenecks);
  return map;
}

// The neighbours send large messages, so they lose only what the protocol does.
RankMap with_neighbours_rate(RankMap map, const Machine& machine) {
  const double payload = machine.fabric.transport.payload_share();
  map.neighbours_transfer.efficiency = {{machine.gpu.architecture.link_efficiency, 1, payload, payload}};
  return map;
}

}  // namespace

RankMap map_ranks(CommunicatorRoutes& routes, Context& context) {
  if (is_bound(routes.fidelity())) return map_for_bound(routes);
  return with_neighbours_rate(
      routes.fidelity() == Fidelity::folded ? map_in_lockstep(routes, context) : map_by_rank(routes), routes.machine());
}

RankMap map_classes(CommunicatorRoutes& routes, const std::vector<ReplicaClass>& classes) {
  return with_neighbours_rate(map_folded(fold_uses(routes, classes), classes), routes.machine());
}

}  // namespace flopcast::core
