#pragma once
#include <optional>

#include "engine/sim/fleet/fleet_state.hpp"
#include "engine/sim/fleet/preemption.hpp"

namespace flopcast::core {

// Decides which waiting jobs start.
class Scheduler {
 public:
  explicit Scheduler(FleetState& state) : state_(state), preemption_(state) {}

  // Starts all that may start at this instant.
  void pass();

 private:
  struct Filler {
    Turn turn;
    std::optional<int> rest_node;  // where only some nodes will do
  };

  std::optional<int> first_in_line() const;
  void backfill(CoarseInstant reservation);
  void find_filler(const QuotaGroup& group, std::int64_t window, Filler& best);

  FleetState& state_;
  Preemption preemption_;
};

}  // namespace flopcast::core
