#include "models/collectives/process_groups.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <numeric>

#include "models/base/random.hpp"

namespace flopcast::core {
namespace {

// The run of ranks that a job wants in one domain: its tensor or expert group, if that fits in one.
int ranks_together(int domain, const DeviceMesh& mesh) {
  for (const int size : {std::lcm(mesh.tp, mesh.ep * mesh.etp), mesh.tp}) {
    if (size <= domain) return size;
  }
  return 1;
}

std::vector<bool> dead_gpus(const TopologySpec& spec) {
  std::vector<bool> dead(spec.gpus);
  for (const Fault& fault : spec.faults) {
    if (fault.kind == FaultKind::gpu && fault.speed == 0) dead[fault.node * spec.gpus_per_node + fault.gpu] = true;
  }
  return dead;
}

std::vector<bool> gpus_of_broken_nodes(const TopologySpec& spec) {
  std::vector<bool> broken = dead_gpus(spec);
  for (auto node = broken.begin(); node != broken.end();) {
    const auto end = node + std::min<std::ptrdiff_t>(spec.gpus_per_node, broken.end() - node);
    if (std::find(node, end, true) != end) std::fill(node, end, true);
    node = end;
  }
  return broken;
}

// Fewer than `ranks` if the others run out.
std::vector<int> place_around(const std::vector<bool>& avoided, const TopologySpec& spec, int ranks, int together,
                              Placement placement, std::uint64_t seed) {
  // Nodes that share a scale-up domain move together, and a part-filled one stays last.
  const int block_size = std::max(spec.gpus_per_node, spec.scale_up_domain);
  std::vector<int> blocks(ceil_div(spec.gpus, block_size));
  std::iota(blocks.begin(), blocks.end(), 0);
  if (placement == Placement::random) {
    RandomStream random(seed, "placement");
    for (int i = spec.gpus / block_size - 1; i > 0; --i) std::swap(blocks[i], blocks[random.below(i + 1)]);
  }
  std::vector<int> gpus;
  for (const int block : blocks) {
    for (int gpu = block * block_size; gpu < std::min(spec.gpus, (block + 1) * block_size); ++gpu) {
      if (!avoided[gpu]) gpus.push_back(gpu);
      if ((gpu + 1) % spec.scale_up_domain == 0) gpus.resize(gpus.size() - gpus.size() % together);
    }
    if (count_of(gpus) >= ranks) break;
  }
  gpus.resize(std::min(ranks, count_of(gpus)));
  return gpus;
}

// Two stages whose ranks do so at the same places have groups of the same shapes.
bool change_domain_alike(const std::vector<int>& one, const std::vector<int>& other, const Topology& topology) {
  const auto changes = [&](const std::vector<int>& gpus, std::size_t i) {
    return topology.domain_of(gpus[i]) != topology.domain_of(gpus[i - 1]);
  };
  for (std::size_t i = 1; i < one.size(); ++i) {
    if (changes(one, i) != changes(other, i)) return false;
  }
  return true;
}

}  // namespace

int working_gpus(const TopologySpec& spec) { return static_cast<int>(std::ranges::count(dead_gpus(spec), false)); }

std::vector<int> place_ranks(const TopologySpec& spec, int ranks, int together, Placement placement,
                             std::uint64_t seed) {
  std::vector<int> gpus;
  const auto fits = [&](const std::vector<bool>& avoided, int run) {
    gpus = place_around(avoided, spec, ranks, run, placement, seed);
    return count_of(gpus) == ranks;
  };
  if (!spec.faults.empty() && fits(gpus_of_broken_nodes(spec), together)) return gpus;
  if (fits(dead_gpus(spec), together) || fits(dead_gpus(spec), 1)) return gpus;
  throw Partitioned(fmt::format("the job needs {} GPUs, but only {} work", ranks, gpus.size()));
}

int racked_domain(const Machine& machine, const DeviceMesh& mesh) {
  const int domain = machine.scale_up_domain, together = ranks_together(domain, mesh);
  const int usable = domain - domain % together, ranks = mesh.ranks();
  const int room = machine.gpus / domain * usable + machine.gpus % domain / together * together;
  const int filled = room < ranks && usable % machine.gpus_per_node == 0 ? usable : domain;
  if (domain <= machine.gpus_per_node || ranks < machine.gpus || !machine.faults.empty()) return filled;
  // A last rack that is nearly empty would hold up every ring with its few NICs, so all get the same number of nodes.
  const int unit = std::lcm(together, machine.gpus_per_node);
  return ranks <= filled ? filled : std::min(filled, ceil_div(ceil_div(ranks, ceil_div(ranks, filled)), unit) * unit);
}

ProcessGroups::ProcessGroups(const TopologySpec& spec, const DeviceMesh& mesh, std::uint64_t seed,
                             const std::vector<int>& nodes)
    : mesh_(mesh), by_stage_(mesh.pp) {
  std::vector<int> gpus;
  for (const int node : nodes) {
    for (int gpu = 0; gpu < spec.gpus_per_node; ++gpu) gpus.push_back(node * spec.gpus_per_node + gpu);
  }
  if (nodes.empty())
    gpus = place_ranks(spec, mesh.ranks(), ranks_together(spec.scale_up_domain, mesh), mesh.placement, seed);
  const int stage_stride = mesh.stride(Axis::pp);
  for (int rank = 0; rank < mesh.ranks(); ++rank) by_stage_[rank / stage_stride % mesh.pp].push_back(gpus[rank]);
}

// Among a stage's ranks.
int ProcessGroups::stride(Axis wanted) const {
  int result = 1;
  for (const Axis axis : mesh_.order) {
    if (axis == wanted) break;
    if (axis != Axis::pp) result *= mesh_.degree(axis);
  }
  return result;
}

Groups ProcessGroups::strided(const std::vector<int>& gpus, int size, int stride) {
  Groups groups(gpus.size() / size);
  for (std::vector<int>& group : groups) group.reserve(size);
  for (int i = 0; i < count_of(gpus); ++i) groups[i / (stride * size) * stride + i % stride].push_back(gpus[i]);
  return groups;
}

std::vector<int> ProcessGroups::all_places() const {
  std::vector<int> places(by_stage_.front().size());
  std::iota(places.begin(), places.end(), 0);
  return places;
}

Groups ProcessGroups::groups(Communicator communicator, int stage) const {
  const std::vector<int>& gpus = by_stage_[stage];
  if (!is_pipeline(communicator)) return split(communicator, gpus);
  const std::vector<int>& peers = by_stage_[receiving_stage(communicator, stage, mesh_.pp)];
  Groups pairs;
  for (std::size_t i = 0; i < gpus.size(); ++i) pairs.push_back({gpus[i], peers[i]});
  return pairs;
}

Bottlenecks ProcessGroups::widest_shape(Communicator communicator, const Topology& topology) const {
  Bottlenecks widest;
  for (int stage = 0; stage < mesh_.pp; ++stage) {
    const std::vector<int>& gpus = by_stage_[stage];
    if (is_pipeline(communicator)) {
      const std::vector<int>& peers = by_stage_[receiving_stage(communicator, stage, mesh_.pp)];
      for (std::size_t i = 0; i < gpus.size(); ++i) widest.widen(shape_of(topology, std::array{gpus[i], peers[i]}));
    } else if (stage == 0 || !change_domain_alike(gpus, by_stage_[stage - 1], topology)) {
      for (const std::vector<int>& group : split(communicator, gpus)) widest.widen(shape_of(topology, group));
    }
  }
  return widest;
}

Groups ProcessGroups::split(Communicator communicator, const std::vector<int>& members) const {
  const int size = group_size(mesh_, communicator);
  Groups result;
  switch (communicator) {
    case Communicator::tp:
      return strided(members, size, stride(Axis::tp));
    case Communicator::cp:
      return strided(members, size, stride(Axis::cp));
    case Communicator::etp:
      return strided(members, size, 1);
    case Communicator::ep:
      return strided(members, size, mesh_.etp);
    case Communicator::expert_shard:
      return strided(members, size, mesh_.etp * mesh_.ep);
    case Communicator::expert_replica:
      return strided(members, size, mesh_.etp * mesh_.ep * mesh_.expert_shard());
    default: {
      // All that hold the same slice of the weights: the data and context axes together.
      Groups alike(mesh_.tp);
      const int tp_stride = stride(Axis::tp);
      for (int i = 0; i < count_of(members); ++i) alike[i / tp_stride % mesh_.tp].push_back(members[i]);
      for (const std::vector<int>& holders : alike) {
        for (std::vector<int>& group : strided(holders, size, communicator == Communicator::shard ? 1 : mesh_.shard))
          result.push_back(std::move(group));
      }
      return result;
    }
  }
}

std::vector<int> ProcessGroups::other_gpus(const TopologySpec& spec) const {
  std::vector<bool> taken = dead_gpus(spec);
  for (const std::vector<int>& gpus : by_stage_) {
    for (const int gpu : gpus) taken[gpu] = true;
  }
  std::vector<int> others;
  for (int gpu = 0; gpu < count_of(taken); ++gpu) {
    if (!taken[gpu]) others.push_back(gpu);
  }
  return others;
}

}  // namespace flopcast::core
