#pragma once
#include <map>
#include <optional>
#include <set>

#include "engine/sim/core/context.hpp"
#include "engine/sim/network/traffic.hpp"
#include "engine/sim/step/program.hpp"

namespace flopcast::core {

// One simulated GPU: a rank, or all the ranks of a stage.
struct Rank {
  int stage = 0;
  double slowness = 1;
  std::array<int, communicator_count> channels{};
};

// One group's instance of a stream.
struct Channel {
  std::vector<int> ranks;
  int receiver = -1;  // of a pipeline's sends
  std::map<Pattern, Route> routes;
};

struct RankMap {
  std::vector<Rank> ranks;
  std::vector<Channel> channels;
  Route neighbours;
  Transfer neighbours_transfer;
  int links = 0;
};

enum class Fidelity {
  folded,
  by_rank,  // every rank and edge, with each collective's steps merged into one
  exact,
};

std::shared_ptr<const Topology> topology_of(const Machine& machine, Context& context);

// Lays a job's collectives on the wires. Routing is cached by placement, so other sizes and constants cost nothing
// more.
class StepNetwork {
 public:
  StepNetwork(const TrainingJob& job, std::uint64_t seed, Fidelity fidelity, Context& context);

  // The call, made in `pieces` one after another. The transfer lasts as long as this does. Null for a group of one.
  const Transfer* transfer(Communicator communicator, Collective collective, Bytes size, double pieces = 1);
  // Folding counts a group's own scale-up traffic as plain time, since little else shares those links.
  bool is_private(Communicator communicator);
  const Bottlenecks& shape(Communicator communicator);

  // These are for the transfers asked for so far. On an uneven fabric, uplinks or faults set the pace of some groups.
  bool is_uneven();
  RankMap rank_map();
  const Footprint& footprint(Communicator communicator, Pattern pattern, int stage);
  const Topology& topology() const { return *topology_; }

 private:
  using Use = std::pair<Communicator, Pattern>;
  struct Folded;

  const ProcessGroups& ranks();
  Router& router();
  std::uint64_t hash_for(Communicator communicator) const;
  Bottlenecks bottlenecks(Communicator communicator, Pattern pattern);
  Footprint neighbours_footprint();
  std::vector<double> slowness_of_stage(int stage);
  Folded fold_uses();
  void map_folded(RankMap& rank_map);
  void map_by_rank(RankMap& rank_map);

  const TrainingJob& job_;
  std::uint64_t seed_;
  Fidelity fidelity_;
  Context& context_;
  std::shared_ptr<const Topology> topology_;
  std::string key_;
  std::optional<ProcessGroups> ranks_;
  std::optional<Router> router_;
  std::map<Communicator, Bottlenecks> shapes_;
  std::map<Use, Bottlenecks> bottlenecks_;
  std::map<std::pair<Use, int>, Footprint> footprints_;
  std::map<std::tuple<Communicator, Collective, Bytes, double>, Transfer> transfers_;
  std::set<Use> uses_;
};

}  // namespace flopcast::core
