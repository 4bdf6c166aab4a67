#pragma once

#include <cstdint>
#include <vector>

#include "models/collectives/device_mesh.hpp"
#include "models/collectives/footprint.hpp"

namespace flopcast::core {

int working_gpus(const TopologySpec& spec);

// The GPU for each of `ranks` ranks. Runs of `together` ranks stay in one scale-up domain if the cluster has room for
// that. Dead GPUs are passed over, with their nodes if there are others. Throws Partitioned if too few are left.
std::vector<int> place_ranks(const TopologySpec& spec, int ranks, int together, Placement placement,
                             std::uint64_t seed);

// A cluster bought for a job is racked to suit it: when whole tensor or expert groups cannot fill its domains and it
// has no GPUs to spare, the domains are only part filled. Returns how many GPUs each then has.
int racked_domain(const Machine& machine, const DeviceMesh& mesh);

// Which GPUs work together, by stage.
class ProcessGroups {
 public:
  // On `nodes`, in their order, or with none wherever the mesh's placement puts it.
  ProcessGroups(const TopologySpec& spec, const DeviceMesh& mesh, std::uint64_t seed,
                const std::vector<int>& nodes = {});

  // A stage's GPUs in rank order. Those at the same place in every stage make one pipeline.
  const std::vector<int>& stage_gpus(int stage) const { return by_stage_[stage]; }
  // A pipeline's group is a sender in this stage and its receiver.
  Groups groups(Communicator communicator, int stage) const;
  // Over all the groups and stages.
  Bottlenecks widest_shape(Communicator communicator, const Topology& topology) const;
  // The same in every stage, as places in `stage_gpus`. Not for a pipeline's communicators.
  Groups places(Communicator communicator) const { return split(communicator, all_places()); }
  // Those that work and are not the job's.
  std::vector<int> other_gpus(const TopologySpec& spec) const;

 private:
  std::vector<int> all_places() const;
  Groups split(Communicator communicator, const std::vector<int>& members) const;
  int stride(Axis axis) const;
  static Groups strided(const std::vector<int>& gpus, int size, int stride);

  DeviceMesh mesh_;
  std::vector<std::vector<int>> by_stage_;
};

}  // namespace flopcast::core
