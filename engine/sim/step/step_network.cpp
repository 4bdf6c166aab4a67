#include "engine/sim/step/step_network.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "models/base/random.hpp"

namespace flopcast::core {
namespace {

bool is_pipeline(Communicator communicator) { return communicator >= Communicator::pp_forward; }

int receiving_stage(Communicator communicator, int stage, int stages) {
  return (stage + (communicator == Communicator::pp_forward ? 1 : stages - 1)) % stages;
}

}  // namespace

struct StepNetwork::Folded {
  std::vector<Route> routes;  // by use, then by stage; the neighbours' comes last
  int links = 0;
};

std::shared_ptr<const Topology> topology_of(const Machine& machine, Context& context) {
  return context.cached<Topology>("topology " + Topology::key_of(machine), [&] { return Topology(machine); });
}

StepNetwork::StepNetwork(const TrainingJob& job, std::uint64_t seed, Fidelity fidelity, Context& context)
    : job_(job), seed_(seed), fidelity_(fidelity), context_(context), topology_(topology_of(job.machine, context)) {
  const Layout& l = job.layout;
  key_ = fmt::format("{} | {} {} {} {} {} {} {} {} {} {} {}", Topology::key_of(job.machine), seed,
                     name_of(job.training.placement), name_of(job.training.neighbours), job.training.rank_order, l.tp,
                     l.cp, l.pp, l.dp, l.ep, l.etp, job.shard_ranks());
}

const ProcessGroups& StepNetwork::ranks() { return ranks_ ? *ranks_ : ranks_.emplace(job_, seed_); }
Router& StepNetwork::router() { return router_ ? *router_ : router_.emplace(*topology_); }
std::uint64_t StepNetwork::hash_for(Communicator communicator) const { return hash_of(seed_, index_of(communicator)); }

const Bottlenecks& StepNetwork::shape(Communicator communicator) {
  const auto [known, added] = shapes_.try_emplace(communicator);
  if (!added) return known->second;
  return known->second = *context_.cached<Bottlenecks>(fmt::format("shape {} {}", index_of(communicator), key_), [&] {
    Bottlenecks widest;
    for (int stage = 0; stage < job_.layout.pp; ++stage) {
      for (const std::vector<int>& group : ranks().groups(communicator, stage))
        widest.widen(shape_of(*topology_, group));
    }
    return widest;
  });
}

const Footprint& StepNetwork::footprint(Communicator communicator, Pattern pattern, int stage) {
  const auto [known, added] = footprints_.try_emplace({{communicator, pattern}, stage});
  if (!added) return known->second;
  context_.throw_if_cancelled();
  return known->second =
             footprint_of(pattern, ranks().groups(communicator, stage), hash_for(communicator), *topology_, router());
}

Bottlenecks StepNetwork::bottlenecks(Communicator communicator, Pattern pattern) {
  const auto [known, added] = bottlenecks_.try_emplace({communicator, pattern});
  if (!added) return known->second;
  return known->second = *context_.cached<Bottlenecks>(
             fmt::format("outline {} {} {}", index_of(communicator), static_cast<int>(pattern), key_), [&] {
               // Groups that each lie in one domain are all alike.
               if (shape(communicator).domains == 1) {
                 return footprint_of(pattern, {ranks().groups(communicator, 0).front()}, 0, *topology_, router())
                     .bottlenecks;
               }
               Bottlenecks widest = footprint(communicator, pattern, 0).bottlenecks;
               for (int stage = 1; stage < job_.layout.pp; ++stage) {
                 const Bottlenecks& own = footprint(communicator, pattern, stage).bottlenecks;
                 widest.widen(own);
                 for (std::size_t kind = 0; kind < link_kinds; ++kind)
                   widest.lightest[kind] = std::min(widest.lightest[kind], own.busiest[kind]);
               }
               return widest;
             });
}

bool StepNetwork::is_private(Communicator communicator) {
  return fidelity_ == Fidelity::folded && communicator <= Communicator::etp && shape(communicator).domains == 1;
}

const Transfer* StepNetwork::transfer(Communicator communicator, Collective collective, Bytes size, double pieces) {
  if (size <= Bytes{} || group_size(job_, communicator) == 1) return nullptr;
  const auto [known, added] = transfers_.try_emplace({communicator, collective, size, pieces});
  Transfer& result = known->second;
  if (!added) return &result;
  const Call call{collective, size / pieces, Algorithm::automatic, is_pipeline(communicator),
                  job_.stack().network_efficiency};
  result = *tune(call, job_.machine, shape(communicator),
                 [&](Pattern pattern) { return bottlenecks(communicator, pattern); });
  result.latency *= pieces;
  result.volume *= pieces;
  result.time_alone *= pieces;
  result.least_time *= pieces;
  if (!is_private(communicator)) uses_.insert({communicator, result.pattern});
  return &result;
}

Footprint StepNetwork::neighbours_footprint() {
  const Neighbours kind = job_.training.neighbours;
  if (kind == Neighbours::none || job_.layout.gpus() + 2 > job_.machine.gpus) return {};
  std::vector<int> others = ranks().other_gpus();
  if (others.size() < 2) return {};
  return footprint_of(kind == Neighbours::all_reduce ? Pattern::ring : Pattern::exchange, {std::move(others)},
                      hash_of(seed_, communicator_count), *topology_, router());
}

// No two GPUs are quite as fast. A stage's speeds are the quantiles of their spread, so that only who has which is
// drawn.
std::vector<double> StepNetwork::slowness_of_stage(int stage) {
  const int count = job_.layout.gpus() / job_.layout.pp, turn = RandomStream(seed_, "speed", stage).below(count);
  std::vector<double> slowness(count);
  for (int i = 0; i < count; ++i)
    slowness[i] = 1 + job_.machine.gpu.architecture.speed_spread * quantile_of_rank((i + turn) % count, count);
  for (const Fault& fault : job_.machine.faults) {
    if (fault.kind != FaultKind::gpu) continue;
    const std::vector<int>& gpus = ranks().stage_gpus(stage);
    const auto found = std::ranges::find(gpus, fault.node * job_.machine.gpus_per_node + fault.gpu);
    if (found != gpus.end()) slowness[found - gpus.begin()] /= fault.speed;
  }
  return slowness;
}

StepNetwork::Folded StepNetwork::fold_uses() {
  std::vector<const Footprint*> all;
  for (const auto& [communicator, pattern] : uses_) {
    for (int stage = 0; stage < job_.layout.pp; ++stage) all.push_back(&footprint(communicator, pattern, stage));
  }
  const Footprint neighbours = neighbours_footprint();
  all.push_back(&neighbours);
  Folded folded;
  for (Path& path : fold(all, *topology_)) {
    for (const LinkUse& use : path) folded.links = std::max(folded.links, use.link + 1);
    folded.routes.push_back(folded_route(std::move(path), all[folded.routes.size()]->bottlenecks));
  }
  return folded;
}

// A stage's ranks move in step, at the pace of the slowest GPU and the busiest link among them.
void StepNetwork::map_folded(RankMap& rank_map) {
  std::string key = "fold " + key_;
  for (const auto& [communicator, pattern] : uses_)
    key += fmt::format(" {}/{}", index_of(communicator), static_cast<int>(pattern));
  const auto folded = context_.cached<Folded>(key, [this] { return fold_uses(); });
  const int stages = job_.layout.pp, count = job_.layout.gpus() / stages;
  const double slowest = 1 + job_.machine.gpu.architecture.speed_spread * quantile_of_rank(count - 1, count);
  for (int stage = 0; stage < stages; ++stage) {
    rank_map.ranks.push_back(
        {stage, job_.machine.faults.empty() ? slowest : std::ranges::max(slowness_of_stage(stage))});
    for (std::size_t i = 0; i < communicator_count; ++i) {
      const auto communicator = static_cast<Communicator>(i);
      rank_map.ranks.back().channels[i] = count_of(rank_map.channels);
      rank_map.channels.push_back(
          {{stage}, is_pipeline(communicator) ? receiving_stage(communicator, stage, stages) : -1});
    }
  }
  auto route = folded->routes.begin();
  for (const auto& [communicator, pattern] : uses_) {
    for (const Rank& rank : rank_map.ranks)
      rank_map.channels[rank.channels[index_of(communicator)]].routes[pattern] = *route++;
  }
  rank_map.neighbours = *route;
  rank_map.links = folded->links;
}

void StepNetwork::map_by_rank(RankMap& rank_map) {
  std::vector<int> rank_of(job_.machine.gpus);
  for (int stage = 0; stage < job_.layout.pp; ++stage) {
    const std::vector<double> slowness = slowness_of_stage(stage);
    for (std::size_t i = 0; i < slowness.size(); ++i) {
      rank_of[ranks().stage_gpus(stage)[i]] = count_of(rank_map.ranks);
      rank_map.ranks.push_back({stage, slowness[i]});
    }
  }
  for (std::size_t i = 0; i < communicator_count; ++i) {
    const auto communicator = static_cast<Communicator>(i);
    for (int stage = 0; stage < job_.layout.pp; ++stage) {
      for (const std::vector<int>& group : ranks().groups(communicator, stage)) {
        Channel channel;
        for (const int gpu : group) channel.ranks.push_back(rank_of[gpu]);
        if (is_pipeline(communicator)) {
          channel.receiver = channel.ranks.back();
          channel.ranks.pop_back();
        }
        for (const auto& [used, pattern] : uses_) {
          if (used != communicator) continue;
          channel.routes[pattern] = exact_route(pattern, group, hash_for(communicator), *topology_, router());
          channel.routes[pattern].exact = fidelity_ == Fidelity::exact;
        }
        for (const int rank : channel.ranks) rank_map.ranks[rank].channels[i] = count_of(rank_map.channels);
        rank_map.channels.push_back(std::move(channel));
      }
    }
  }
  const Footprint neighbours = neighbours_footprint();
  rank_map.neighbours = folded_route(path_of(neighbours.loads, *topology_), neighbours.bottlenecks);
  rank_map.links = topology_->link_count();
}

bool StepNetwork::is_uneven() {
  return !job_.machine.faults.empty() || std::ranges::any_of(uses_, [this](const Use& use) {
    const Bottlenecks known = bottlenecks(use.first, use.second);
    return known.busiest.of(LinkKind::uplink) > 1.001 * known.busiest.of(LinkKind::nic);
  });
}

RankMap StepNetwork::rank_map() {
  RankMap result;
  if (fidelity_ != Fidelity::folded) {
    map_by_rank(result);
  } else {
    map_folded(result);
  }
  const double goodput = job_.machine.fabric.transport.goodput;
  result.neighbours_transfer.efficiency = {{job_.machine.gpu.architecture.link_efficiency, 1, goodput, goodput}};
  return result;
}

}  // namespace flopcast::core
