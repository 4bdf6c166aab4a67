#include "engine/study/check/cabling_check.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <map>
#include <set>

#include "engine/study/check/cabling_findings.hpp"
#include "engine/study/check/placed_fabric.hpp"
#include "models/base/numbers.hpp"

namespace flopcast::core {
namespace {

class CablingComparison {
 public:
  CablingComparison(const CablingPlan& plan, const DiscoveredFabric& fabric)
      : plan_(plan),
        fabric_(fabric),
        placed_(place_fabric(plan, fabric)),
        found_as_(plan.list.devices.size(), -1),
        slow_(fabric.links.size()) {
    for (int link = 0; link < count_of(fabric.links); ++link) {
      for (const int side : {0, 1}) {
        if (const int planned = placed_.ends[link][side].device; planned >= 0)
          found_as_[planned] = fabric.links[link].ends[side].device;
      }
    }
  }

  CablingCheck check() && {
    count_devices();
    check_rates();
    if (result_.compared) {
      for (int device = 0; device < count_of(found_as_); ++device) check_presence(device);
      for (int cable = 0; cable < count_of(plan_.list.cables); ++cable) check_cable(cable);
      check_unplanned();
    }
    std::ranges::stable_sort(result_.faults, {}, &CablingFault::kind);
    return std::move(result_);
  }

 private:
  using Kind = CablingFaultKind;

  bool absent(int device) const { return found_as_[device] < 0; }

  void count_devices() {
    std::set<std::string> hosts;
    for (const HostPort& port : placed_.hosts) {
      if (!port.host.empty()) hosts.insert(port.host);
      result_.compared = result_.compared || port.node >= 0;
    }
    result_.link_speed = plan_.link_speed;
    result_.planes = plan_.planes;
    result_.planned_nodes = plan_.nodes();
    result_.planned_switches = count_of(found_as_) - plan_.nodes();
    result_.planned_cables = count_of(plan_.list.cables);
    result_.unnamed_adapters = placed_.placed_by_port;
    result_.planned_host = plan_.list.devices.front().name;
    // The first or the last may be a management host.
    if (!hosts.empty()) result_.found_host = *std::next(hosts.begin(), count_of(hosts) / 2);
    for (int device = 0; device < count_of(found_as_); ++device)
      (plan_.is_node(device) ? result_.found_nodes : result_.found_switches) += absent(device) ? 0 : 1;
    if (result_.compared) return;
    result_.found_nodes = count_of(hosts);
    result_.found_switches = static_cast<int>(std::ranges::count(fabric_.devices, true, &DiscoveredDevice::is_switch));
    result_.found_cables = count_of(fabric_.links);
  }

  NamedPort planned_port(DevicePort port) const {
    NamedPort named{plan_.list.devices[port.device].name, port.port + 1, plan_.is_node(port.device)};
    if (named.is_nic || absent(port.device)) return named;
    named.description = fabric_.devices[found_as_[port.device]].description;
    named.guid = fabric_.devices[found_as_[port.device]].guid;
    return named;
  }

  NamedPort found_port(int link, int side) const {
    const DevicePort planned = placed_.ends[link][side], found = fabric_.links[link].ends[side];
    const DiscoveredDevice& device = fabric_.devices[found.device];
    NamedPort named = planned.device >= 0 ? planned_port(planned) : NamedPort{device.description, found.port + 1};
    named.description = device.description;
    named.guid = device.guid;
    return named;
  }

  NamedCable planned_cable(int cable) const {
    const auto [lower, upper] = plan_.ends_of(cable);
    return {planned_port(lower), planned_port(upper)};
  }

  NamedCable found_cable(int link) const {
    const int first = placed_.in_plan(link) ? (placed_.ends[link][0] < placed_.ends[link][1] ? 0 : 1)
                                            : (fabric_.devices[fabric_.links[link].ends[0].device].is_switch ? 1 : 0);
    return {found_port(link, first), found_port(link, 1 - first)};
  }

  // Its place among the devices of its tier, which are in order.
  int index_in_tier(int device) const {
    const std::vector<Device>& all = plan_.list.devices;
    return device - static_cast<int>(std::ranges::lower_bound(all, all[device].tier, {}, &Device::tier) - all.begin());
  }

  void simulate_cable(int cable, double speed) {
    const auto [lower, upper] = plan_.ends_of(cable);
    const int tier = plan_.list.devices[lower.device].tier;
    if (tier == 0 && lower.device < plan_.simulated_nodes) {
      // With no plane, a NIC's fault would strike its ports on all of them.
      result_.as_simulated.push_back({.kind = FaultKind::nic,
                                      .node = lower.device,
                                      .nic = lower.port,
                                      .plane = plan_.planes > 1 ? std::optional(0) : std::nullopt,
                                      .speed = speed});
    }
    // A dragonfly's cables join peers, and are no switch's uplinks in port order.
    if (tier == 0 || !plan_.simulates_switches || plan_.list.devices[upper.device].tier == tier) return;
    int uplink = 0;
    for (int port = 0; port < lower.port; ++port) uplink += plan_.peer_of({lower.device, port}).device > lower.device;
    result_.as_simulated.push_back({.kind = FaultKind::cable,
                                    .tier = tier - 1,
                                    .switch_index = index_in_tier(lower.device),
                                    .uplink = uplink,
                                    .speed = speed});
  }

  // A management host may well have a slower link, so only the plan's are judged.
  void check_rates() {
    constexpr int full_width = 4;
    for (int link = 0; link < count_of(fabric_.links); ++link) {
      if (result_.compared && !placed_.in_plan(link)) continue;
      const std::optional<LinkRate> rate = fabric_.links[link].rate;
      if (!rate) ++result_.unrated_links;
      if (!rate || rate->speed() >= 0.999 * plan_.link_speed) continue;
      slow_[link] = true;
      const bool narrow = LinkRate{full_width, rate->lane}.speed() >= plan_.link_speed;
      const NamedCable found = found_cable(link);
      result_.faults.push_back(
          {.kind = narrow ? Kind::narrow_link : Kind::slow_link,
           .text = fmt::format("{} to {} runs at {}: {:g} of {:g} Gb/s.", found[0].text(), found[1].text(),
                               rate->name(), rate->speed() / units::gbps, plan_.link_speed / units::gbps),
           .found = {found},
           .rate = rate});
      if (const int cable = placed_.planned_cable[link]; cable >= 0)
        simulate_cable(cable, rate->speed() / plan_.link_speed);
    }
  }

  // A node that has only absent leaves cannot be seen, and is no fault of its own.
  bool hidden(int node) const {
    return absent(node) && std::ranges::all_of(plan_.cables_of(node), [this](int cable) {
             return cable < 0 || absent(plan_.ends_of(cable)[1].device);
           });
  }

  void check_presence(int device) {
    const bool node = plan_.is_node(device);
    if (!absent(device) || (node && hidden(device))) return;
    CablingFault fault{.kind = node ? Kind::absent_node : Kind::absent_switch,
                       .device = NamedPort{plan_.list.devices[device].name}};
    std::set<int> behind;
    for (const int cable : plan_.cables_of(device)) {
      if (cable < 0) continue;
      fault.planned.push_back(planned_cable(cable));
      if (node) simulate_cable(cable, 0);
      if (const int lower = plan_.ends_of(cable)[0].device; plan_.is_node(lower) && hidden(lower)) behind.insert(lower);
    }
    fault.text = fmt::format("{} is absent, with its {} cables.", fault.device->name, fault.planned.size());
    if (!behind.empty()) {
      fault.text += fmt::format(" That hides the nodes from {} to {}.", plan_.list.devices[*behind.begin()].name,
                                plan_.list.devices[*behind.rbegin()].name);
    }
    result_.faults.push_back(std::move(fault));
    if (node || !plan_.simulates_switches) return;
    result_.as_simulated.push_back({.kind = FaultKind::network_switch,
                                    .tier = plan_.list.devices[device].tier - 1,
                                    .switch_index = index_in_tier(device),
                                    .speed = 0});
  }

  // The cable in whose port this one's stray end is, if its other end is right; else -1.
  int displaced_by(int cable) const {
    if (cable < 0 || placed_.found_link[cable] < 0) return -1;
    const auto [one, other] = placed_.ends[placed_.found_link[cable]];
    if ((plan_.cable_at(one) == cable) == (plan_.cable_at(other) == cable)) return -1;
    return plan_.cable_at(plan_.cable_at(one) == cable ? other : one);
  }

  bool joins_planned_devices(int cable) const {
    return std::ranges::equal(placed_.ordered_ends(placed_.found_link[cable]), plan_.ends_of(cable), {},
                              &DevicePort::device, &DevicePort::device);
  }

  void check_cable(int cable) {
    const auto ends = plan_.ends_of(cable);
    const int link = placed_.found_link[cable];
    if (link < 0) {
      if (absent(ends[0].device) || absent(ends[1].device)) return;
      const NamedCable planned = planned_cable(cable);
      result_.faults.push_back({.kind = Kind::missing_cable,
                                .text = fmt::format("{} has no link to {}.", planned[0].text(), planned[1].text()),
                                .planned = {planned}});
      return simulate_cable(cable, 0);
    }
    ++result_.found_cables;
    if (placed_.ordered_ends(link) == ends) {
      result_.right_cables += slow_[link] ? 0 : 1;
    } else if (const int other = displaced_by(cable); displaced_by(other) != cable) {
      report_misplaced({cable});
    } else if (cable < other) {
      report_misplaced({cable, other});
    }
  }

  void report_misplaced(const std::vector<int>& cables) {
    CablingFault fault{.kind = Kind::wrong_port, .text = cables.size() > 1 ? "Two are swapped." : ""};
    for (const int cable : cables) {
      if (!joins_planned_devices(cable)) fault.kind = Kind::crossed_cable;
      const NamedCable& planned = fault.planned.emplace_back(planned_cable(cable));
      const NamedCable& found = fault.found.emplace_back(found_cable(placed_.found_link[cable]));
      // It is told from the end that is right, if one is.
      const int from = found[1].place() == planned[1].place() && !found[0].is_nic ? 1 : 0;
      const std::string meant = found[from].place() == planned[from].place()
                                    ? planned[1 - from].place()
                                    : planned[0].place() + " to " + planned[1].place();
      fault.text += fmt::format("{}{} leads to {}; the plan has {}.", fault.text.empty() ? "" : " ", found[from].text(),
                                found[1 - from].text(), meant);
    }
    result_.faults.push_back(std::move(fault));
  }

  void check_unplanned() {
    // A host's HCAs make one fault.
    std::vector<std::string> host_of(fabric_.devices.size());
    for (const HostPort& port : placed_.hosts) {
      if (port.node < 0) host_of[fabric_.links[port.link].ends[port.side].device] = port.host;
    }
    std::map<std::pair<std::string, int>, CablingFault> devices;
    for (int link = 0; link < count_of(fabric_.links); ++link) {
      if (placed_.in_plan(link) && placed_.planned_cable[link] < 0) {
        const NamedCable found = found_cable(link);
        result_.faults.push_back(
            {.kind = Kind::unplanned_cable,
             .text = fmt::format("{} leads to {}; the plan has no such cable.", found[0].text(), found[1].text()),
             .found = {found}});
      }
      for (const int side : {0, 1}) {
        if (placed_.ends[link][side].device >= 0) continue;
        const int device = fabric_.links[link].ends[side].device;
        const std::string& host = host_of[device];
        CablingFault& fault = devices[{host, host.empty() ? device : 0}];
        const NamedPort& own =
            fault.found.emplace_back(NamedCable{found_port(link, side), found_port(link, 1 - side)})[0];
        if (!fault.device)
          fault.device = NamedPort{host.empty() ? own.name : host, {}, false, own.description, own.guid};
      }
    }
    for (auto& [key, fault] : devices) {
      fault.kind = Kind::unplanned_device;
      fault.text = fmt::format("{} is not in the plan. It is on {}{}.", fault.device->text(), fault.found[0][1].text(),
                               fault.found.size() > 1 ? fmt::format(" and {} more", fault.found.size() - 1) : "");
      result_.faults.push_back(std::move(fault));
    }
  }

  const CablingPlan& plan_;
  const DiscoveredFabric& fabric_;
  PlacedFabric placed_;
  std::vector<int> found_as_;  // by planned device: the switch, or one of the node's HCAs; or -1
  std::vector<bool> slow_;     // by link
  CablingCheck result_;
};

}  // namespace

std::string NamedPort::guid_text() const { return guid ? fmt::format("0x{:016x}", *guid) : ""; }

std::string NamedPort::place() const {
  return port ? fmt::format("{} {} {}", name, is_nic ? "NIC" : "port", *port) : name;
}

std::string NamedPort::text() const {
  if (!guid) return place();
  // An HCA's description, and a managed switch's "MF0;name:model", have the names that the site knows them by.
  const bool telling = (is_nic || description.starts_with("MF0;")) && !description.empty() && description != name;
  return fmt::format("{} ({}{})", place(), telling ? description + ", " : "", guid_text());
}

CablingCheck study_cabling(const CablingPlan& plan, const DiscoveredFabric& fabric) {
  CablingCheck result = CablingComparison(plan, fabric).check();
  result.findings = cabling_findings(result);
  return result;
}

}  // namespace flopcast::core
