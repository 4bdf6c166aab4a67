#include "engine/study/fabric/fabric_study.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <map>

#include "engine/sim/network/collective_run.hpp"
#include "engine/sim/network/communicator_routes.hpp"
#include "models/fabric/cable_list.hpp"

namespace flopcast::core {
namespace {

constexpr int most_groups_in_a_tier = 16;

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

// Returns each device's group.
std::vector<int> group_devices(const CableList& list, std::vector<DeviceGroup>& groups) {
  std::vector<int> group_of;
  for (auto first = list.devices.begin(); first != list.devices.end();) {
    const auto count = static_cast<int>(std::ranges::count(first, list.devices.end(), first->tier, &Device::tier));
    const int size = ceil_div(count, most_groups_in_a_tier);
    for (int start = 0; start < count; start += size) {
      const int members = std::min(size, count - start);
      group_of.insert(group_of.end(), members, count_of(groups));
      groups.push_back({members == 1 ? first[start].name : fmt::format("{}-{}", first[start].name, start + members - 1),
                        first->tier});
    }
    first += count;
  }
  return group_of;
}

}  // namespace

FabricDetail study_fabric_detail(const FabricInput& input, const std::optional<Performance>& training,
                                 Context& context) {
  FabricDetail detail{.traffic = training ? "a training step" : "an all_to_all"};
  const auto topology = topology_of(topology_spec(input.machine), context);
  std::vector<double> loads = training ? training->link_loads : loads_in_all_to_all(input, context);
  if (loads.empty()) {
    detail.traffic = "no traffic, since the faults stop it";
    loads.resize(topology->link_count());
  }
  const CableList list = cable_list(input.machine, *topology);
  const std::vector<int> group_of = group_devices(list, detail.devices);
  std::map<std::pair<int, int>, CableGroup> groups;
  for (const Cable& cable : list.cables) {
    const auto [from, to] = std::minmax(group_of[cable.from], group_of[cable.to]);
    if (from == to) continue;
    CableGroup& group = groups.try_emplace({from, to}, CableGroup{from, to}).first->second;
    ++group.cables;
    group.load = std::max({group.load, loads[cable.outward], loads[cable.inward]});
  }
  for (const auto& [ends, group] : groups) detail.cables.push_back(group);
  detail.ring =
      study_collective(input, {.algorithm = Algorithm::ring, .sizes = usual_sizes(4), .rows_only = true}, context);
  detail.tree =
      study_collective(input, {.algorithm = Algorithm::tree, .sizes = usual_sizes(4), .rows_only = true}, context);
  return detail;
}

}  // namespace flopcast::core
