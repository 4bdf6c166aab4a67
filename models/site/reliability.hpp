#pragma once
#include <optional>

#include "models/base/units.hpp"
#include "models/schema/part.hpp"

namespace flopcast::core {

// What the spot price is judged at when the scenario gives no rate. Published rates run from 0.0001 to over 1.
inline constexpr double default_preemptions_per_node_hour = 0.01;

struct Reliability {
  double failures_per_1000_node_days = 0;
  Seconds detection;
  Seconds restart;
  double hardware_share = 0;  // of failures: those that take the node away for `repair`
  Seconds repair;
  std::optional<int> spare_nodes;

  std::optional<Seconds> checkpoint_interval;
  bool async_checkpoint = false;
  double checkpoint_bytes_per_parameter = 0;
  int checkpoints_kept = 5;

  std::optional<double> preemptions_per_node_hour;
  Seconds preemption_notice;
  Seconds reacquire;

  int replicas = 0;

  bool rate_given = false;  // by the scenario, and not by default

  Bytes checkpoint_size(double parameters) const { return parameters * checkpoint_bytes_per_parameter * units::byte; }
  Frequency node_failure_rate() const { return failures_per_1000_node_days / (1000 * units::day); }
  static const Record& record();
  static void expand(Value& fields, Reading& reading);
  auto operator<=>(const Reliability&) const = default;
};

}  // namespace flopcast::core
