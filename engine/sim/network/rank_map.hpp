#pragma once

#include <array>
#include <map>
#include <vector>

#include "engine/sim/network/replica_classes.hpp"

namespace flopcast::core {

// One simulated GPU: a rank, or all the ranks that a class of replicas has in a stage.
struct Rank {
  int stage = 0;
  double slowness = 1;  // above 1 for a straggler
  std::array<int, communicator_count> channels{};
};

// One group's instance of a communicator.
struct Channel {
  std::vector<int> ranks;
  int receiver = -1;  // of a pipeline's sends
  std::map<Pattern, Route> routes;
};

// Who is simulated, and over which links they talk.
struct RankMap {
  std::vector<Rank> ranks;
  std::vector<Channel> channels;
  Route neighbours;
  Transfer neighbours_transfer;
  int links = 0;
};

// These are for the transfers asked of `routes` so far. Ranks come stage by stage.

// Every rank if the routes are exact. Otherwise all the replicas are one class, in lockstep.
RankMap map_ranks(CommunicatorRoutes& routes, Context& context);
RankMap map_classes(CommunicatorRoutes& routes, const std::vector<ReplicaClass>& classes);

}  // namespace flopcast::core
