#pragma once
#include <vector>

#include "engine/sim/fleet/fleet_state.hpp"

namespace flopcast::core {

// Stops running jobs to make room for one that outranks them: one of higher priority, or one within its team's quota
// while theirs is borrowing. A team within its quota loses nothing to another team.
class Preemption {
 public:
  Preemption(FleetState& state, PoolState& pool) : state_(state), pool_(pool) {}

  // Stops jobs only if that makes `job` fit, and says whether it does.
  bool make_room_for(int job);

 private:
  struct Claim {
    int parts = 0, priority = 0, group = 0;
    bool within_quota = false;
  };

  bool worth_trying(const Claim& claim);
  bool yields(int allocation, const Claim& claim) const;
  int lift_from(int index, const Claim& claim);
  void clear_node(int node, const Claim& claim);
  void lift(int allocation);
  void put_back(int allocation);

  FleetState& state_;
  PoolState& pool_;
  std::vector<int> lifted_;  // allocations, in the order chosen
  std::vector<bool> is_lifted_;
  std::vector<Evictee> on_node_;
  Claim last_failed_;
  int passes_to_skip_ = 0;
};

}  // namespace flopcast::core
