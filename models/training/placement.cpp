#include "models/training/placement.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <numeric>

#include "models/base/random.hpp"

namespace flopcast::core {
namespace {

int degree(const Layout& layout, Axis axis) {
  return axis == Axis::tp ? layout.tp : axis == Axis::cp ? layout.cp : axis == Axis::dp ? layout.dp : layout.pp;
}

std::vector<bool> dead_gpus(const Machine& machine) {
  std::vector<bool> dead(machine.gpus);
  for (const Fault& fault : machine.faults) {
    if (fault.kind == FaultKind::gpu && fault.speed == 0) dead[fault.node * machine.gpus_per_node + fault.gpu] = true;
  }
  return dead;
}

std::vector<bool> gpus_of_broken_nodes(const Machine& machine) {
  std::vector<bool> broken = dead_gpus(machine);
  for (auto node = broken.begin(); node != broken.end();) {
    const auto end = node + std::min<std::ptrdiff_t>(machine.gpus_per_node, broken.end() - node);
    if (std::find(node, end, true) != end) std::fill(node, end, true);
    node = end;
  }
  return broken;
}

// Fewer than `ranks` if the others run out.
std::vector<int> place_around(const std::vector<bool>& avoided, const Machine& machine, int ranks, int together,
                              Placement placement, std::uint64_t seed) {
  // Nodes that share a scale-up domain move together, and a part-filled one stays last.
  const int block_size = std::max(machine.gpus_per_node, machine.scale_up_domain);
  std::vector<int> blocks(ceil_div(machine.gpus, block_size));
  std::iota(blocks.begin(), blocks.end(), 0);
  if (placement == Placement::random) {
    RandomStream random(seed, "placement");
    for (int i = machine.gpus / block_size - 1; i > 0; --i) std::swap(blocks[i], blocks[random.below(i + 1)]);
  }
  std::vector<int> gpus;
  for (const int block : blocks) {
    for (int gpu = block * block_size; gpu < std::min(machine.gpus, (block + 1) * block_size); ++gpu) {
      if (!avoided[gpu]) gpus.push_back(gpu);
      if ((gpu + 1) % machine.scale_up_domain == 0) gpus.resize(gpus.size() - gpus.size() % together);
    }
    if (count_of(gpus) >= ranks) break;
  }
  gpus.resize(std::min(ranks, count_of(gpus)));
  return gpus;
}

}  // namespace

int working_gpus(const Machine& machine) { return static_cast<int>(std::ranges::count(dead_gpus(machine), false)); }

std::vector<int> place_ranks(const Machine& machine, int ranks, int together, Placement placement, std::uint64_t seed) {
  std::vector<int> gpus;
  const auto fits = [&](const std::vector<bool>& avoided, int run) {
    gpus = place_around(avoided, machine, ranks, run, placement, seed);
    return count_of(gpus) == ranks;
  };
  if (!machine.faults.empty() && fits(gpus_of_broken_nodes(machine), together)) return gpus;
  if (fits(dead_gpus(machine), together) || fits(dead_gpus(machine), 1)) return gpus;
  throw Partitioned(fmt::format("the job needs {} GPUs, but only {} work", ranks, gpus.size()));
}

int ranks_together(const Machine& machine, const Layout& layout) {
  for (const int size : {std::lcm(layout.tp, layout.ep * layout.etp), layout.tp}) {
    if (size <= machine.scale_up_domain) return size;
  }
  return 1;
}

int racked_domain(const Machine& machine, int ranks, int together) {
  const int domain = machine.scale_up_domain, usable = domain - domain % together;
  const int room = machine.gpus / domain * usable + machine.gpus % domain / together * together;
  return room < ranks && usable % machine.gpus_per_node == 0 ? usable : domain;
}

ProcessGroups::ProcessGroups(const TrainingJob& job, std::uint64_t seed) : job_(job), by_stage_(job.layout.pp) {
  const Layout& layout = job.layout;
  const std::vector<int> gpus =
      place_ranks(job.machine, layout.gpus(), ranks_together(job.machine, layout), job.training.placement, seed);
  int stage_stride = 1;
  for (const Axis axis : job.training.axes) {
    if (axis == Axis::pp) break;
    stage_stride *= degree(layout, axis);
  }
  for (int rank = 0; rank < layout.gpus(); ++rank) by_stage_[rank / stage_stride % layout.pp].push_back(gpus[rank]);
}

// Among a stage's ranks.
int ProcessGroups::stride(Axis wanted) const {
  int result = 1;
  for (const Axis axis : job_.training.axes) {
    if (axis == wanted) break;
    if (axis != Axis::pp) result *= degree(job_.layout, axis);
  }
  return result;
}

Groups ProcessGroups::strided(const std::vector<int>& gpus, int size, int stride) {
  Groups groups(gpus.size() / size);
  for (std::vector<int>& group : groups) group.reserve(size);
  for (int i = 0; i < count_of(gpus); ++i) groups[i / (stride * size) * stride + i % stride].push_back(gpus[i]);
  return groups;
}

Groups ProcessGroups::groups(Communicator communicator, int stage) const {
  const Layout& layout = job_.layout;
  const std::vector<int>& gpus = by_stage_[stage];
  const int size = group_size(job_, communicator);
  Groups result;
  switch (communicator) {
    case Communicator::tp:
      return strided(gpus, size, stride(Axis::tp));
    case Communicator::cp:
      return strided(gpus, size, stride(Axis::cp));
    case Communicator::etp:
      return strided(gpus, size, 1);
    case Communicator::ep:
      return strided(gpus, size, layout.etp);
    case Communicator::expert_shard:
      return strided(gpus, size, layout.etp * layout.ep);
    case Communicator::shard:
    case Communicator::replica: {
      // All that hold the same slice of the weights: the data and context axes together.
      Groups alike(layout.tp);
      const int tp_stride = stride(Axis::tp);
      for (int i = 0; i < count_of(gpus); ++i) alike[i / tp_stride % layout.tp].push_back(gpus[i]);
      for (const std::vector<int>& holders : alike) {
        for (std::vector<int>& group :
             strided(holders, size, communicator == Communicator::shard ? 1 : job_.shard_ranks()))
          result.push_back(std::move(group));
      }
      return result;
    }
    default: {
      const std::vector<int>& peers =
          by_stage_[(stage + (communicator == Communicator::pp_forward ? 1 : layout.pp - 1)) % layout.pp];
      for (std::size_t i = 0; i < gpus.size(); ++i) result.push_back({gpus[i], peers[i]});
      return result;
    }
  }
}

std::vector<int> ProcessGroups::other_gpus() const {
  std::vector<bool> taken = dead_gpus(job_.machine);
  for (const std::vector<int>& gpus : by_stage_) {
    for (const int gpu : gpus) taken[gpu] = true;
  }
  std::vector<int> others;
  for (int gpu = 0; gpu < count_of(taken); ++gpu) {
    if (!taken[gpu]) others.push_back(gpu);
  }
  return others;
}

int group_size(const TrainingJob& job, Communicator communicator) {
  const Layout& l = job.layout;
  const int pair = l.pp > 1 ? 2 : 1;
  const std::array<int, communicator_count> sizes = {
      l.tp, l.cp, l.ep, l.etp, job.shard_ranks(), job.replica_ranks(), job.expert_ranks(), pair, pair};
  return sizes[index_of(communicator)];
}

}  // namespace flopcast::core
