#pragma once
#include <optional>

#include <tuple>
#include <vector>
#include "engine/sim/fleet/fleet_state.hpp"
#include "engine/sim/fleet/preemption.hpp"

namespace flopcast::core {

// Decides which waiting jobs start, and in which pool.
class Scheduler {
 public:
  explicit Scheduler(FleetState& state);

  // Starts all that may start at this instant.
  void pass();

 private:
  // By priority, then within quota before borrowing, then by submission. The last is the job.
  using Rank = std::tuple<int, bool, int>;

  struct Filler {
    Turn turn;
    std::optional<int> rest_node;  // where only some nodes will do
  };
  // A pool in this pass.
  struct Queue {
    PoolState& pool;
    Preemption preemption;
    std::optional<int> blocked_by;  // its first job, which cannot start
    std::int64_t window = 0;        // ticks until that job's reservation
    bool may_fill = false;
  };

  std::optional<Rank> first_in_line(const PoolState& pool) const;
  std::optional<int> next_head();
  bool start(int job);
  void reserve(int job);
  bool unblock(int started);
  bool backfill();
  void find_filler(const Queue& queue, int group, Filler& best);

  FleetState& state_;
  std::vector<Queue> queues_;
  std::vector<Queue*> led_;  // by the next head, the best for it first
};

}  // namespace flopcast::core
