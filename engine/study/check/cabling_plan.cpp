#include "engine/study/check/cabling_plan.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "engine/study/stage_inputs.hpp"
#include "models/floor/labels.hpp"

namespace flopcast::core {

CablingPlan cabling_plan(const Scenario& scenario) {
  const Machine& machine = scenario.cluster;
  if (machine.fabric.transport.rdma != RdmaOver::infiniband) {
    throw InputError("cluster.fabric.transport",
                     fmt::format("is {}, and ibnetdiscover describes only InfiniBand. Give the scenario of the cluster "
                                 "that it ran on.",
                                 machine.fabric.transport.name));
  }
  const auto installed = installed_pool(scenario, 0);
  CablingPlan plan(installed->fabric_plane(), machine.fabric.link_speed());
  if (plan.list.cables.empty())
    throw InputError("cluster.gpus", "makes one node, which has no fabric to check. Give the whole cluster's GPUs.");
  plan.planes = machine.fabric.planes;
  plan.simulated_nodes = machine.nodes();
  plan.simulates_switches =
      Topology(machine).switches().switches_per_tier() == installed->floor.topology.switches().switches_per_tier();
  return plan;
}

CablingPlan::CablingPlan(CableList cables, Bandwidth speed)
    : list(std::move(cables)),
      link_speed(speed),
      nodes_(static_cast<int>(std::ranges::count(list.devices, 0, &Device::tier))),
      cables_(list.devices.size()) {
  for (int cable = 0; cable < count_of(list.cables); ++cable) {
    for (const auto [device, port] : ends_of(cable)) {
      if (port >= count_of(cables_[device])) cables_[device].resize(port + 1, -1);
      cables_[device][port] = cable;
    }
  }
}

int CablingPlan::cable_at(DevicePort port) const {
  return port.device >= 0 && port.port < count_of(cables_[port.device]) ? cables_[port.device][port.port] : -1;
}

std::array<DevicePort, 2> CablingPlan::ends_of(int cable) const {
  const Cable& planned = list.cables[cable];
  const DevicePort from{planned.from, planned.from_port}, to{planned.to, planned.to_port};
  return {std::min(from, to), std::max(from, to)};
}

DevicePort CablingPlan::peer_of(DevicePort port) const {
  const int cable = cable_at(port);
  if (cable < 0) return {};
  const auto [lower, upper] = ends_of(cable);
  return lower == port ? upper : lower;
}

}  // namespace flopcast::core
