#pragma once
#include <string>

#include "engine/sim/core/context.hpp"
#include "models/collectives/device_mesh.hpp"
#include "models/collectives/tuner.hpp"

namespace flopcast::core {

// Collectives over all of a machine's working GPUs, one at a time, as nccl-tests runs them. Throws Partitioned.
class CollectiveRun {
 public:
  CollectiveRun(const Machine& machine, Placement placement, std::uint64_t seed, Context& context);

  int ranks() const { return count_of(gpus_); }
  const Topology& topology() const { return *topology_; }

  // Folded, its time is `time_alone`. None if NCCL does not allow the call's algorithm.
  std::optional<Transfer> tune(const Call& call);
  // Every edge of every step, as a flow. Throws InputError if that is too many.
  Seconds exact_time(const Transfer& transfer);
  Footprint footprint(Pattern pattern) const;

 private:
  const Machine& machine_;
  TopologySpec spec_;
  Placement placement_;
  std::uint64_t seed_;
  Context& context_;
  std::shared_ptr<const Topology> topology_;
  std::vector<int> gpus_;
  Bottlenecks shape_;

  std::map<Pattern, Bottlenecks> bottlenecks_;
};

}  // namespace flopcast::core
