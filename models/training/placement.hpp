#pragma once
#include <cstdint>

#include "models/collectives/footprint.hpp"
#include "models/training/training_job.hpp"

namespace flopcast::core {

int working_gpus(const Machine& machine);

// The GPU for each of `ranks` ranks. Runs of `together` ranks stay in one scale-up domain if the cluster has room for
// that. Dead GPUs are passed over, with their nodes if there are others. Throws Partitioned if too few are left.
std::vector<int> place_ranks(const Machine& machine, int ranks, int together, Placement placement, std::uint64_t seed);

// The run of ranks that a job wants in one domain: its tensor or expert group, if that fits in one.
int ranks_together(const Machine& machine, const Layout& layout);

// A cluster bought for a job is racked to suit it: when whole runs of `together` cannot fill its domains and it has no
// GPUs to spare, the domains are only part filled. Returns how many GPUs each then has.
int racked_domain(const Machine& machine, int ranks, int together);

enum class Communicator { tp, cp, ep, etp, shard, replica, expert_shard, pp_forward, pp_backward };
inline constexpr std::size_t communicator_count = 9;

// Which GPUs work together, by stage.
class ProcessGroups {
 public:
  ProcessGroups(const TrainingJob& job, std::uint64_t seed);

  // A stage's GPUs in rank order. Those at the same place in every stage make one pipeline.
  const std::vector<int>& stage_gpus(int stage) const { return by_stage_[stage]; }
  // A pipeline's group is a sender in this stage and its receiver.
  Groups groups(Communicator communicator, int stage) const;
  std::vector<int> other_gpus() const;

 private:
  int stride(Axis axis) const;
  static Groups strided(const std::vector<int>& gpus, int size, int stride);

  const TrainingJob& job_;
  std::vector<std::vector<int>> by_stage_;
};

int group_size(const TrainingJob& job, Communicator communicator);

}  // namespace flopcast::core
