#include "engine/study/check/placed_fabric.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "engine/study/check/switch_matching.hpp"

namespace flopcast::core {
namespace {

// Each pass takes what the surer ones before it have left.
enum class Agreement { port, device, none };

class FabricPlacer {
 public:
  FabricPlacer(const CablingPlan& plan, const DiscoveredFabric& fabric, const std::set<int>& further)
      : plan_(plan), nic_found_at_(plan.list.cables.size()), in_order_(plan.list.devices.size()) {
    placed_.hosts = host_ports(plan, fabric, further);
    const std::vector<int> planned_switch = match_switches(plan, fabric, placed_.hosts);
    for (const DiscoveredLink& link : fabric.links) {
      const auto [one, other] = link.ends;
      placed_.ends.push_back(
          {DevicePort{planned_switch[one.device], one.port}, DevicePort{planned_switch[other.device], other.port}});
    }
    placed_.planned_cable.assign(fabric.links.size(), -1);
    placed_.found_link.assign(plan.list.cables.size(), -1);
  }

  PlacedFabric place() && {
    for (const Agreement wanted : {Agreement::port, Agreement::device, Agreement::none}) {
      for (const HostPort& host : placed_.hosts) place_named(host, wanted);
    }
    for (const auto place_unnamed :
         {&FabricPlacer::place_by_port, &FabricPlacer::place_by_swap, &FabricPlacer::place_by_leaf}) {
      for (const HostPort& host : placed_.hosts) {
        const DevicePort found = placed_.ends[host.link][1 - host.side];
        if (!host.host.empty() || found.device < 0 || placed_.ends[host.link][host.side].device >= 0) continue;
        placed_.placed_by_port += (this->*place_unnamed)(host, found) ? 1 : 0;
      }
    }
    using Ends = const std::array<DevicePort, 2>&;
    const auto same_devices = [](Ends one, Ends other) {
      return one[0].device == other[0].device && one[1].device == other[1].device;
    };
    pair_links([](Ends found, Ends planned) { return found == planned; });
    pair_links([&](Ends found, Ends planned) {
      return same_devices(found, planned) && (found[0] == planned[0] || found[1] == planned[1]);
    });
    pair_links(same_devices);
    pair_links([](Ends found, Ends planned) { return found[0] == planned[0]; });
    pair_links([](Ends found, Ends planned) { return found[1] == planned[1]; });
    pair_links([](Ends found, Ends planned) { return found[0] == planned[1] || found[1] == planned[0]; });
    pair_links([](Ends found, Ends planned) { return found[0].device == planned[0].device; });
    return std::move(placed_);
  }

 private:
  bool take_nic(const HostPort& host, DevicePort nic, Agreement wanted) {
    const int cable = plan_.cable_at(nic);
    if (cable < 0 || !plan_.is_node(nic.device) || nic_found_at_[cable]) return false;
    const DevicePort planned = plan_.peer_of(nic), found = placed_.ends[host.link][1 - host.side];
    if (wanted == Agreement::port && planned != found) return false;
    if (wanted == Agreement::device && planned.device != found.device) return false;
    nic_found_at_[cable] = found;
    placed_.ends[host.link][host.side] = nic;
    return true;
  }

  void place_named(const HostPort& host, Agreement wanted) {
    if (placed_.ends[host.link][host.side].device >= 0) return;
    for (int nic = host.first_nic; nic <= host.last_nic; ++nic) {
      if (!take_nic(host, {host.node, nic}, wanted)) continue;
      if (wanted != Agreement::none)
        in_order_[plan_.peer_of({host.node, nic}).device] += wanted == Agreement::port ? 1 : -1;
      return;
    }
  }

  bool place_by_port(const HostPort& host, DevicePort found) {
    return take_nic(host, plan_.peer_of(found), Agreement::port);
  }

  // The NIC that belongs in this port may be in the one where this HCA belongs.
  bool place_by_swap(const HostPort& host, DevicePort found) {
    const int cable = plan_.cable_at(found);
    return cable >= 0 && nic_found_at_[cable] && take_nic(host, plan_.peer_of(*nic_found_at_[cable]), Agreement::none);
  }

  // Only where a leaf's ports do not follow the plan may one in any port stand for a NIC that is lacking.
  bool place_by_leaf(const HostPort& host, DevicePort found) {
    for (int port = 0; in_order_[found.device] < 0 && port < count_of(plan_.cables_of(found.device)); ++port) {
      if (take_nic(host, plan_.peer_of({found.device, port}), Agreement::device)) return true;
    }
    return false;
  }

  // A node's cable is known by its NIC, whatever is at its other end.
  bool may_be(const std::array<DevicePort, 2>& found, int cable) const {
    const DevicePort lower = plan_.ends_of(cable)[0];
    return plan_.is_node(lower.device) || plan_.is_node(found[0].device) ? lower == found[0] : true;
  }

  template <class Fits>
  void pair_links(Fits fits) {
    for (int link = 0; link < count_of(placed_.ends); ++link) {
      if (placed_.planned_cable[link] >= 0 || !placed_.in_plan(link)) continue;
      const std::array<DevicePort, 2> found = placed_.ordered_ends(link);
      const auto pair_with = [&](int cable) {
        if (cable < 0 || placed_.found_link[cable] >= 0) return false;
        if (!may_be(found, cable) || !fits(found, plan_.ends_of(cable))) return false;
        placed_.found_link[cable] = link;
        placed_.planned_cable[link] = cable;
        return true;
      };
      if (pair_with(plan_.cable_at(found[0])) || pair_with(plan_.cable_at(found[1]))) continue;
      for (const int cable : plan_.cables_of(found[0].device)) {
        if (pair_with(cable)) break;
      }
    }
  }

  const CablingPlan& plan_;
  PlacedFabric placed_;
  std::vector<std::optional<DevicePort>> nic_found_at_;  // by planned cable, once its NIC is known
  std::vector<int> in_order_;  // by leaf: its hosts in the planned port, less those in another
};

// The links of HCAs, such as those for storage, whose name is left over on most of the nodes that have it.
std::set<int> further_links(const CablingPlan& plan, const PlacedFabric& placed) {
  std::map<std::string, int> left_over;
  for (const HostPort& host : placed.hosts) {
    if (host.node >= 0) left_over[host.adapter] += placed.ends[host.link][host.side].device < 0 ? 1 : -1;
  }
  std::set<int> links;
  for (const HostPort& host : placed.hosts) {
    const int cable = placed.planned_cable[host.link];
    // Another host may have that name for a NIC.
    const bool as_planned = cable >= 0 && placed.ordered_ends(host.link) == plan.ends_of(cable);
    if (host.node >= 0 && left_over[host.adapter] > 0 && !as_planned) links.insert(host.link);
  }
  return links;
}

}  // namespace

PlacedFabric place_fabric(const CablingPlan& plan, const DiscoveredFabric& fabric) {
  PlacedFabric placed = FabricPlacer(plan, fabric, {}).place();
  // Until further HCAs are set aside, each name may be one of several NICs, which hides swaps between rails.
  if (const std::set<int> further = further_links(plan, placed); !further.empty())
    placed = FabricPlacer(plan, fabric, further).place();
  return placed;
}

}  // namespace flopcast::core
