#pragma once
#include <array>
#include <vector>
#include "models/base/units.hpp"

namespace flopcast::core {

class Reading;
struct Record;

// How a job that names no model uses the network when it has several nodes: the shares of its time that it waits for
// each kind of traffic, on a fabric that never binds.
struct NetworkProfile {
  double all_reduce_share = 0.15, all_to_all_share = 0.05;

  static const Record& record();
  void finish(Reading& reading);
  auto operator<=>(const NetworkProfile&) const = default;
};

enum class GroupPattern { ring, exchange };

// Some of a job's nodes that send to each other: each to the next, or each to every other.
struct NodeGroup {
  std::vector<int>
      nodes;       // as places among the job's; empty for all of them, which then share `rate` among their peers
  Bandwidth rate;  // on the wire from one node to another, while nothing but the NICs holds it back

  auto operator<=>(const NodeGroup&) const = default;
};

// A transfer's stretch is how many times as long the fabric makes it take.
inline constexpr std::array tabulated_stretches = {1.5, 2.5, 4.0, 8.0};

// What a job sends on one communicator, or both ways between two stages of its pipeline. Shares are of its time when
// nothing is stretched.
struct TrafficKind {
  GroupPattern pattern = GroupPattern::ring;
  std::vector<NodeGroup> groups;
  double wire_share = 0;
  std::array<double, tabulated_stretches.size()> delays{};  // less than in proportion, where compute hides it

  double delay_at(double stretch) const;
  auto operator<=>(const TrafficKind&) const = default;
};

using JobTraffic = std::vector<TrafficKind>;

// The time of a job with this profile, over its stated time, where its NICs stretch all of its traffic.
double slowdown_by_nics(const NetworkProfile& profile, double stretch);
// Its traffic there. `node_rate` is that of one node's NICs together.
JobTraffic stated_traffic(const NetworkProfile& profile, Bandwidth node_rate, double stretch);

}  // namespace flopcast::core
