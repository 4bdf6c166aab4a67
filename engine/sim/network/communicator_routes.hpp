#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <tuple>

#include "engine/sim/network/traffic.hpp"
#include "models/collectives/even_loads.hpp"
#include "models/collectives/process_groups.hpp"

namespace flopcast::core {

inline constexpr int most_exact_gpus = 1024;

enum class Fidelity {
  even,   // nothing is routed: a stage's traffic is spread evenly over its links
  alone,  // each transfer is alone on its routes
  folded,
  exact
};

// These see only part of the contention, and so give a lower bound on a step.
constexpr bool is_bound(Fidelity fidelity) { return fidelity == Fidelity::even || fidelity == Fidelity::alone; }

std::shared_ptr<const Topology> topology_of(const TopologySpec& spec, Context& context);

// All that decides where a job's traffic goes.
struct PlacedMesh {
  TopologySpec topology;
  DeviceMesh mesh;
  Neighbours neighbours = Neighbours::none;  // what the other GPUs run
  std::uint64_t seed = 1;
  std::vector<int> nodes;  // in their order; empty for those that the mesh's placement gives
  auto operator<=>(const PlacedMesh&) const = default;
};

struct SharedUplink {
  LinkId link = 0;
  SecondsPerByte alone, shared;
};

// Of so many GPUs, the slowest one's time over the usual.
double slowest_among(const Gpu& gpu, int count);

// Lays a mesh's collectives on the wires. Routing is cached by placement, so other sizes and constants cost nothing
// more.
class CommunicatorRoutes {
 public:
  using Use = std::pair<Communicator, Pattern>;

  // `efficiency` is the share of a benchmark's rate between nodes that the caller's software reaches, and
  // `latency_share` the share of its latency that the caller pays.
  CommunicatorRoutes(const Machine& machine, PlacedMesh placed, Fidelity fidelity, double efficiency, Context& context,
                     double latency_share = 1);
  CommunicatorRoutes(const CommunicatorRoutes&) = delete;
  CommunicatorRoutes& operator=(const CommunicatorRoutes&) = delete;

  // Makes the communicator's transfers spend `factor` times as long on the wires. Call it before asking for any.
  void stretch(Communicator communicator, double factor) { stretches_[communicator] = factor; }

  // The call, made in `pieces` one after another. The transfer lasts as long as this does. Null for a group of one.
  const Transfer* transfer(Communicator communicator, Collective collective, Bytes size, double pieces = 1);
  // Folding counts a group's own scale-up traffic as plain time, since little else shares those links.
  bool is_private(Communicator communicator);
  // The slowest of a stage's GPUs, faults aside: 1 for the usual speed.
  double slowest_gpu() const { return slowest_gpu_; }
  const Bottlenecks& shape(Communicator communicator);

  // Of the transfers asked for so far, those that share links.
  const std::set<Use>& uses() const { return uses_; }
  // Over all the groups and stages.
  const Bottlenecks& bottlenecks(Communicator communicator, Pattern pattern);

  // Of all the groups of a stage, or of some.
  const Footprint& footprint(Communicator communicator, Pattern pattern, int stage);
  Footprint footprint(Use use, const Groups& some);
  const Footprint& neighbours_footprint();
  Pattern neighbours_pattern() const {
    return placed_.neighbours == Neighbours::all_reduce ? Pattern::ring : Pattern::exchange;
  }
  // Of the uplinks that the use shares with the neighbours, the one that slows it most. None if they share none.
  std::optional<SharedUplink> most_shared(Use use);
  // Edge by edge, for one group.
  Route route(Use use, const std::vector<int>& group);

  const Machine& machine() const { return machine_; }
  const PlacedMesh& placed() const { return placed_; }
  bool is_undisturbed() const { return placed_.topology.faults.empty() && placed_.neighbours == Neighbours::none; }
  Fidelity fidelity() const { return fidelity_; }
  const Topology& topology() const { return *topology_; }
  const ProcessGroups& groups();
  // At that fidelity.
  const EvenLoads& even_loads() const { return *even_loads_; }

 private:
  Router& router(int which = 0);
  std::uint64_t hash_for(Communicator communicator) const;
  Bottlenecks over_stages(Communicator communicator, Pattern pattern);

  const Machine& machine_;
  PlacedMesh placed_;
  Fidelity fidelity_;
  double efficiency_, latency_share_;
  Context& context_;
  std::shared_ptr<const Topology> topology_;
  double slowest_gpu_;
  std::optional<EvenLoads> even_loads_;
  std::optional<ProcessGroups> groups_;
  std::optional<Footprint> neighbours_;
  std::array<std::optional<Router>, 2> routers_;  // one for each thread
  std::map<Communicator, Bottlenecks> shapes_;
  std::map<Use, Bottlenecks> bottlenecks_;
  std::map<Use, std::vector<Footprint>> footprints_;  // by stage
  std::map<std::tuple<Communicator, Collective, Bytes, double>, Transfer> transfers_;
  std::set<Use> uses_;
  std::map<Communicator, double> stretches_;
};

}  // namespace flopcast::core
