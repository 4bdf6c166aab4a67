#pragma once
#include <vector>

#include "engine/sim/fleet/fleet_state.hpp"

namespace flopcast::core {

// Keeps each inference service at its level for the hour, in one pool, stopping jobs if it must.
class Services {
 public:
  // In parts: what a pool's services hold together in this hour, at the week's peak as they have grown so far, and in
  // its quietest hour.
  struct Levels {
    int wanted = 0, peak = 0, trough = 0;
  };

  explicit Services(FleetState& state);

  void next_hour();
  // After a pool has opened or closed.
  void choose_pools_again();
  // Makes good what a failure or a maintenance window took, as far as there is room.
  void top_up();
  void lose(PoolState& pool, int allocation);
  const Levels& levels(const PoolState& pool) const { return levels_[pool.index]; }
  void close_books();

 private:
  struct Holding {
    PoolState* pool = nullptr;     // none where no pool can run it
    std::vector<int> allocations;  // each within one node
    int held = 0, wanted = 0;      // in parts
    int unserved = 0, rented = 0;  // the rest of what it wants, in its pool's parts or the cloud's
    CoarseInstant rented_since;
  };

  const ServiceSize& size_of(int service) const;
  int wanted_by(int service, Seconds clock) const;
  PoolState* best_pool(int service, const std::vector<double>& taken) const;
  void choose_pools();
  void set_levels();
  void find_troughs();
  void book_the_rest(int service, int lacking);
  bool evict_one_job(PoolState& pool);

  FleetState& state_;
  std::vector<Holding> holdings_;
  std::vector<Levels> levels_;  // by pool
  int hours_ = 0;
};

}  // namespace flopcast::core
