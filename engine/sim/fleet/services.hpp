#pragma once
#include <vector>

#include "engine/sim/fleet/fleet_state.hpp"

namespace flopcast::core {

// Keeps each inference service at its level for the hour, stopping jobs if it must.
class Services {
 public:
  explicit Services(FleetState& state);

  void next_hour();
  // Makes good what a failure or a maintenance window took, as far as there is room.
  void top_up();
  void lose(int allocation);

  // What the services hold together at the week's peak, as they have grown so far.
  int peak_parts() const { return peak_parts_; }
  // The same in the week's quietest hour, and in this one.
  int trough_parts() const { return trough_parts_; }
  int wanted_parts() const;

 private:
  struct Holding {
    std::vector<int> allocations;  // each within one node
    int held = 0, wanted = 0;      // in parts
  };

  int wanted_by(const ServiceLoad& service, Seconds clock) const;
  bool evict_one_job();

  FleetState& state_;
  std::vector<Holding> holdings_;
  int peak_parts_ = 0, trough_parts_ = 0, hours_ = 0;
};

}  // namespace flopcast::core
