#include "engine/study/check/switch_matching.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace flopcast::core {
namespace {

// How well a discovered switch would do as a planned one. The topology counts first, so that a fabric which is right
// but for its port numbers or its names is never called miswired.
struct SwitchFit {
  int cables = 0;  // that lead to the planned neighbours
  int ports = 0;   // of those, in the planned port
  int named = 0;

  SwitchFit operator+(const SwitchFit& other) const {
    return {cables + other.cables, ports + other.ports, named + other.named};
  }
  auto operator<=>(const SwitchFit&) const = default;
};

struct SwitchCandidate {
  SwitchFit fit;
  int planned = -1;
};

// "MF0;leaf3:MQM9700/U1" is what a managed switch named leaf3 calls itself. The order's names may start with a
// pool's or a plane's, which the plan's lack.
std::string switch_host_name(std::string_view description) {
  description.remove_prefix(description.find(';') + 1);
  description = description.substr(0, description.find_first_of(": "));
  return lower_case_name(description.substr(description.rfind('-') + 1));
}

class SwitchMatcher {
 public:
  SwitchMatcher(const CablingPlan& plan, const DiscoveredFabric& fabric, const std::vector<HostPort>& hosts)
      : plan_(plan),
        seen_(fabric.devices.size()),
        neighbours_(plan.list.devices.size()),
        planned_as_(fabric.devices.size(), -1),
        found_as_(plan.list.devices.size(), -1),
        fits_(plan.list.devices.size()) {
    for (const Cable& cable : plan.list.cables) {
      if (plan.is_node(cable.from) || plan.is_node(cable.to)) continue;
      ++neighbours_[cable.from][cable.to];
      ++neighbours_[cable.to][cable.from];
    }
    std::map<std::string, int> by_name;
    for (int device = plan.nodes(); device < count_of(plan.list.devices); ++device)
      by_name[lower_case_name(plan.list.devices[device].name)] = device;
    for (int device = 0; device < count_of(fabric.devices); ++device) {
      if (!fabric.devices[device].is_switch) continue;
      switches_.push_back(device);
      const auto name = by_name.find(switch_host_name(fabric.devices[device].description));
      if (name != by_name.end()) seen_[device].named = name->second;
    }
    for (const HostPort& host : hosts) {
      const DevicePort end = fabric.links[host.link].ends[1 - host.side];
      if (host.node >= 0) seen_[end.device].hosts.emplace_back(&host, end.port);
    }
    for (const DiscoveredLink& link : fabric.links) {
      const auto [one, other] = link.ends;
      if (!fabric.devices[one.device].is_switch || !fabric.devices[other.device].is_switch) continue;
      seen_[one.device].peers[other.device].push_back(other.port);
      seen_[other.device].peers[one.device].push_back(one.port);
    }
  }

  std::vector<int> match() && {
    constexpr int most_rounds = 8;
    for (waiting_ = switches_; settle_clear_ones() || settle_a_tie();) {
    }
    for (int round = 0, changed = 1; round < most_rounds && changed > 0; ++round) {
      changed = 0;
      for (const int device : switches_) changed += improve(device) ? 1 : 0;
    }
    return std::move(planned_as_);
  }

 private:
  struct Seen {
    std::vector<std::pair<const HostPort*, int>> hosts;  // with the switch's own port
    std::map<int, std::vector<int>> peers;               // switches, with their ports
    int named = -1;
  };

  // The best first.
  std::vector<SwitchCandidate> candidates(int device) {
    std::vector<int> voted;
    const auto vote = [&](int planned, int cables) {
      if (fits_[planned].cables == 0) voted.push_back(planned);
      fits_[planned].cables += cables;
    };
    for (const auto& [host, port] : seen_[device].hosts) {
      for (int nic = host->first_nic, last_leaf = -1; nic <= host->last_nic; ++nic) {
        const DevicePort leaf = plan_.peer_of({host->node, nic});
        if (leaf.device < 0) continue;
        if (std::exchange(last_leaf, leaf.device) != leaf.device) vote(leaf.device, 1);
        if (leaf.port == port) ++fits_[leaf.device].ports;
      }
    }
    for (const auto& [peer, ports] : seen_[device].peers) {
      if (planned_as_[peer] < 0) continue;
      for (const auto& [planned, cables] : neighbours_[planned_as_[peer]])
        vote(planned, std::min(cables, count_of(ports)));
      for (const int port : ports) {
        if (const int planned = plan_.peer_of({planned_as_[peer], port}).device; planned >= plan_.nodes())
          ++fits_[planned].ports;
      }
    }
    std::vector<SwitchCandidate> all;
    all.reserve(voted.size());
    for (const int planned : voted) {
      const SwitchFit fit = std::exchange(fits_[planned], {});
      // A few ports agree by chance.
      all.push_back(
          {{fit.cables, 2 * fit.ports >= fit.cables ? fit.ports : 0, planned == seen_[device].named ? 1 : 0}, planned});
    }
    std::ranges::stable_sort(all, std::greater{}, &SwitchCandidate::fit);
    return all;
  }

  std::vector<SwitchCandidate> free_candidates(int device) {
    if (planned_as_[device] >= 0) return {};
    std::vector<SwitchCandidate> all = candidates(device);
    std::erase_if(all, [this](const SwitchCandidate& each) { return found_as_[each.planned] >= 0; });
    return all;
  }

  void pair_up(int device, int planned) {
    if (device >= 0) planned_as_[device] = planned;
    if (planned >= 0) found_as_[planned] = device;
  }

  void settle(int device, int planned) {
    pair_up(device, planned);
    for (const auto& [peer, ports] : seen_[device].peers) waiting_.push_back(peer);
  }

  // Those with little evidence wait, since one stray cable may be all of it.
  bool settle_clear_ones() {
    std::ranges::sort(waiting_);
    waiting_.erase(std::unique(waiting_.begin(), waiting_.end()), waiting_.end());
    std::vector<std::pair<SwitchCandidate, int>> clear;
    for (const int device : std::exchange(waiting_, {})) {
      const std::vector<SwitchCandidate> all = free_candidates(device);
      if (all.size() > 1 && all[0].fit == all[1].fit) {
        tied_.push_back(device);
      } else if (!all.empty()) {
        clear.emplace_back(all[0], device);
      }
    }
    std::ranges::stable_sort(clear, std::greater{}, [](const auto& each) { return each.first.fit; });
    for (const auto& [best, device] : clear) {
      if (found_as_[best.planned] < 0 && 2 * best.fit.cables > clear.front().first.fit.cables) {
        settle(device, best.planned);
      } else {
        waiting_.push_back(device);
      }
    }
    return !clear.empty();
  }

  // The latest first: a choice among a pod's spines must reach the other pods, through the cores, before they choose.
  bool settle_a_tie() {
    for (; !tied_.empty(); tied_.pop_back()) {
      const std::vector<SwitchCandidate> all = free_candidates(tied_.back());
      if (all.empty()) continue;
      settle(tied_.back(), all[0].planned);
      return true;
    }
    return false;
  }

  static SwitchFit fit_as(const std::vector<SwitchCandidate>& all, int planned) {
    const auto found = std::ranges::find(all, planned, &SwitchCandidate::planned);
    return found == all.end() ? SwitchFit{} : found->fit;
  }

  // Mends an early guess, now that the neighbours are known, by trading places where both together gain.
  bool improve(int device) {
    const int own = planned_as_[device];
    const std::vector<SwitchCandidate> all = candidates(device);
    const SwitchFit now = fit_as(all, own);
    for (const auto& [fit, planned] : all) {
      if (fit <= now) break;
      const int holder = found_as_[planned];
      const std::vector<SwitchCandidate> theirs = holder < 0 ? std::vector<SwitchCandidate>{} : candidates(holder);
      if (fit + fit_as(theirs, own) <= now + fit_as(theirs, planned)) continue;
      pair_up(holder, own);
      pair_up(device, planned);
      return true;
    }
    return false;
  }

  const CablingPlan& plan_;
  std::vector<int> switches_;
  std::vector<Seen> seen_;                      // by discovered device
  std::vector<std::map<int, int>> neighbours_;  // by planned switch: how many cables lead to each other one
  std::vector<int> planned_as_, found_as_;
  std::vector<int> waiting_, tied_;
  std::vector<SwitchFit> fits_;  // all zero between calls of `candidates`
};

}  // namespace

std::vector<int> match_switches(const CablingPlan& plan, const DiscoveredFabric& fabric,
                                const std::vector<HostPort>& hosts) {
  return SwitchMatcher(plan, fabric, hosts).match();
}

}  // namespace flopcast::core
