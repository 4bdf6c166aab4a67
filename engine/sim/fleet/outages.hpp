#pragma once
#include "engine/sim/fleet/services.hpp"
#include "models/base/random.hpp"

namespace flopcast::core {

// Failures and maintenance windows, which take one pool's nodes away.
class Outages {
 public:
  Outages(FleetState& state, PoolState& pool, Services& services);

  void fail_a_node();
  void return_spare() { --spares_in_use_; }
  void open_window(int window);

  // Room that is under repair now and, the cluster being large, at nearly every other time too.
  int parts_always_down() const;

 private:
  void schedule_failure();
  bool holds_a_simulated_run(int node) const;
  void stop_jobs_on(int node, Interruption cause);
  void take_away(int node, Tenant reason, CoarseInstant until);

  FleetState& state_;
  PoolState& pool_;
  Services& services_;
  RandomStream random_;
  int parts_usually_down_;
  int next_to_maintain_ = 0, spares_in_use_ = 0;
};

}  // namespace flopcast::core
