#include "engine/study/check/host_ports.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

std::string without_domain(const std::string& name) { return name.substr(0, name.find('.')); }

bool names_no_host(const std::string& description) {
  const std::string text = lower_case_name(description), host = without_domain(text.substr(0, text.find(' ')));
  constexpr auto defaults = names("", "localhost", "ubuntu", "debian", "(none)");
  constexpr auto factory = names("mellanox technologies", "connectx", "bluefield");
  return std::ranges::count(defaults, host) > 0 ||
         std::ranges::any_of(factory, [&text](std::string_view word) { return text.find(word) != std::string::npos; });
}

class PlannedHosts {
 public:
  explicit PlannedHosts(const CablingPlan& plan) {
    for (int node = 0; node < plan.nodes(); ++node) {
      const std::string name = lower_case_name(plan.list.devices[node].name);
      whole_[name] = node;
      if (const auto [place, is_new] = short_.emplace(without_domain(name), node); !is_new) place->second = -1;
    }
  }

  int node_named(std::string_view host) const {
    const std::string name = lower_case_name(host);
    if (const auto found = whole_.find(name); found != whole_.end()) return found->second;
    const auto found = short_.find(without_domain(name));
    return found == short_.end() ? -1 : found->second;
  }

 private:
  std::map<std::string, int> whole_, short_;  // -1 for a name that only its domain tells apart
};

// Sorts mlx5_9 before mlx5_10, and then by the HCA's own port.
std::string adapter_sort_key(std::string_view adapter, int port) {
  constexpr std::size_t width = 10;
  std::string key, digits;
  for (const char letter : std::string(adapter) + "/" + std::to_string(port) + "/") {
    if (is_digit(letter)) {
      digits += letter;
      continue;
    }
    if (!digits.empty()) key.append(width - std::min(width, digits.size()), '0').append(digits);
    digits.clear();
    key += letter;
  }
  return key;
}

using AdapterKeys = std::vector<std::string>;

struct HostAdapters {
  std::vector<HostPort*> ports;
  AdapterKeys keys;  // ascending, and in the ports' order

  bool distinct() const { return std::ranges::adjacent_find(keys) == keys.end(); }
};

// The names that hosts with all their NICs have, the commonest first. They show which NIC another host lacks.
std::vector<AdapterKeys> usual_adapters(const std::vector<HostAdapters>& hosts, int nics) {
  constexpr std::size_t most_kept = 16;
  std::map<AdapterKeys, int> counts;
  int with_more = 0;
  for (const HostAdapters& host : hosts) {
    if (count_of(host.keys) == nics && host.distinct()) ++counts[host.keys];
    if (count_of(host.keys) > nics) ++with_more;
  }
  std::vector<AdapterKeys> usual;
  // Where most hosts have a further HCA, one with just enough has lost a cable.
  for (const auto& [keys, count] : counts) {
    if (count >= with_more) usual.push_back(keys);
  }
  std::ranges::stable_sort(usual, std::greater{}, [&counts](const AdapterKeys& keys) { return counts.at(keys); });
  usual.resize(std::min(usual.size(), most_kept));
  return usual;
}

void number_nics(const HostAdapters& host, int nics, const std::vector<AdapterKeys>& usual) {
  const auto model = std::ranges::find_if(usual, [&host](const AdapterKeys& keys) {
    return std::ranges::includes(keys, host.keys) || std::ranges::includes(host.keys, keys);
  });
  const int lacking = nics - count_of(host.keys);
  const bool distinct = host.distinct();
  for (int place = 0; place < count_of(host.ports); ++place) {
    HostPort& port = *host.ports[place];
    if (!distinct) {
      port.last_nic = nics - 1;
    } else if (model == usual.end()) {
      port.first_nic = std::max(0, place + std::min(0, lacking));
      port.last_nic = std::min(nics - 1, place + std::max(0, lacking));
    } else if (const auto found = std::ranges::find(*model, host.keys[place]); found != model->end()) {
      port.first_nic = port.last_nic = static_cast<int>(found - model->begin());
    }
  }
}

}  // namespace

std::string lower_case_name(std::string_view name) {
  std::string lower(name);
  for (char& letter : lower) letter = is_letter(letter) ? static_cast<char>(letter | ('a' - 'A')) : letter;
  return lower;
}

std::vector<HostPort> host_ports(const CablingPlan& plan, const DiscoveredFabric& fabric,
                                 const std::set<int>& further) {
  const PlannedHosts planned(plan);
  std::vector<HostPort> ports;
  std::vector<std::tuple<int, std::string, int>> order;  // node, key, port
  for (int link = 0; link < count_of(fabric.links); ++link) {
    for (const int side : {0, 1}) {
      const DevicePort end = fabric.links[link].ends[side];
      if (fabric.devices[end.device].is_switch) continue;
      const std::string& description = fabric.devices[end.device].description;
      const std::string host = description.substr(0, description.find_first_of(" \t"));
      HostPort port{link, side, host, std::string(trimmed(description.substr(host.size()))), planned.node_named(host)};
      if (port.node >= 0 && !further.contains(link))
        order.emplace_back(port.node, adapter_sort_key(port.adapter, end.port), count_of(ports));
      if (port.node < 0 && names_no_host(description)) port.host.clear();
      ports.push_back(std::move(port));
    }
  }
  std::ranges::sort(order);
  std::vector<HostAdapters> hosts(plan.nodes());
  for (auto& [node, key, port] : order) {
    hosts[node].ports.push_back(&ports[port]);
    hosts[node].keys.push_back(std::move(key));
  }
  const int nics = count_of(plan.cables_of(0));
  const std::vector<AdapterKeys> usual = usual_adapters(hosts, nics);
  for (const HostAdapters& host : hosts) number_nics(host, nics, usual);
  return ports;
}

}  // namespace flopcast::core
