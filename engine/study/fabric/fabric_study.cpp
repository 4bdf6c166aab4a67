#include "engine/study/fabric/fabric_study.hpp"

#include "engine/sim/network/collective_run.hpp"
#include "engine/sim/network/communicator_routes.hpp"

namespace flopcast::core {
namespace {

// Empty if the faults stop it.
std::vector<double> loads_in_all_to_all(const FabricInput& input, Context& context) try {
  CollectiveRun run(input.machine, input.placement, input.seed, context);
  const Transfer transfer = *run.tune({Collective::all_to_all, 16 * units::gib});
  std::vector<double> loads(run.topology().link_count());
  for (const LinkUse& use : path_of(run.footprint(transfer.pattern).loads, run.topology()))
    loads[use.link] = transfer.volume * use.time / transfer.time_alone;
  return loads;
} catch (const Partitioned&) {
  return {};
}

}  // namespace

FabricDetail study_fabric_detail(const FabricInput& input, const std::optional<Performance>& training,
                                 std::span<const std::string> hosts, Context& context) {
  FabricDetail detail{.traffic = training ? "a training step" : "an all_to_all"};
  const auto topology = topology_of(topology_spec(input.machine), context);
  std::vector<double> loads = training ? training->link_loads : loads_in_all_to_all(input, context);
  if (loads.empty()) {
    detail.traffic = "no traffic, since the faults stop it";
    loads.resize(topology->link_count());
  }
  detail.map = std::make_shared<const FabricMap>(input.machine, *topology, loads, hosts);
  detail.ring =
      study_collective(input, {.algorithm = Algorithm::ring, .sizes = usual_sizes(4), .rows_only = true}, context);
  detail.tree =
      study_collective(input, {.algorithm = Algorithm::tree, .sizes = usual_sizes(4), .rows_only = true}, context);
  return detail;
}

}  // namespace flopcast::core
