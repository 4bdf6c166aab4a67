#include "models/fabric/router.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "models/base/random.hpp"

namespace flopcast::core {
namespace {

constexpr int rehash_attempts = 512;

// Apart, so that adding a load stays small enough to inline.
[[noreturn, gnu::noinline]] void refuse_dead(const Topology& topology, LinkId link) {
  throw Partitioned(fmt::format("no path is left: {} is down", topology.name_of(link)));
}

}  // namespace

std::vector<std::span<const int>> by_domain(const Topology& topology, std::span<const int> gpus) {
  std::vector<std::span<const int>> domains;
  for (auto first = gpus.begin(); first != gpus.end();) {
    const int domain = topology.domain_of(*first);
    const auto last = std::find_if(first + 1, gpus.end(), [&](int gpu) { return topology.domain_of(gpu) != domain; });
    domains.emplace_back(std::exchange(first, last), last);
  }
  return domains;
}

Router::Router(const Topology& topology)
    : topology_(topology),
      stripes_(topology.nics_per_node() / std::gcd(topology.nics_per_node(), topology.gpus_per_node())),
      loads_(topology.link_count()) {}

inline void Router::add(LinkId link, double load) {
  if (load <= 0) return;
  if (topology_.is_dead(link)) refuse_dead(topology_, link);
  if (loads_[link] == 0) touched_.push_back(link);
  loads_[link] += load;
}

void Router::add_nic(int node, int nic, bool outward, double load) {
  add(topology_.nic_link(node, nic, outward), load);
  if (outward && topology_.has_host_limit()) add(topology_.host_link(node), load);
}

void Router::cross_domain(int from, int to, double load) {
  if (from == to) return;
  if (topology_.is_mesh()) return add(topology_.mesh_link(from, to), load);
  add(topology_.scale_up_link(from, true), load);
  add(topology_.scale_up_link(to, false), load);
}

// A dead NIC's traffic moves to the node's next one.
int Router::live_nic(int node, int nic) const {
  if (!topology_.has_faults()) return nic;
  for (int step = 0; step < topology_.nics_per_node(); ++step) {
    const int other = (nic + step) % topology_.nics_per_node();
    if (!topology_.is_dead(topology_.nic_link(node, other, true))) return other;
  }
  throw Partitioned(fmt::format("node {} has no working NIC", node));
}

// PXN: the sender's neighbour on the receiver's rail.
int Router::relay_for(int from, int local_index) const {
  const int relay = from - from % topology_.gpus_per_node() + local_index;
  return topology_.relays_to_rail() && relay < topology_.gpus() ? relay : from;
}

// A node's GPUs divide its NICs evenly. A GPU's traffic is cut into equal stripes, each of which has one NIC.
int Router::nic_for(int gpu, int stripe) const {
  const int gpus = topology_.gpus_per_node(), nics = topology_.nics_per_node();
  return live_nic(gpu / gpus, (gpu % gpus * nics + stripe * (nics / stripes_)) / gpus);
}

int Router::send(int from, int to, double load, std::uint64_t hash, bool uniform) {
  if (topology_.domain_of(from) == topology_.domain_of(to)) {
    cross_domain(from, to, load);
    return 0;
  }
  const int gpus = topology_.gpus_per_node(), from_node = from / gpus, to_node = to / gpus;
  const int relay = relay_for(from, to % gpus);
  cross_domain(from, relay, load);
  const SwitchNetwork& switches = topology_.switches();
  int passed = 0;
  for (int stripe = 0; stripe < stripes_; ++stripe) {
    const int nic = nic_for(relay, stripe), far_nic = nic_for(to, stripe);
    add_nic(from_node, nic, true, load / stripes_);
    add_nic(to_node, far_nic, false, load / stripes_);
    passed = cross_switches(switches.leaf_of(from_node, nic), switches.leaf_of(to_node, far_nic), load / stripes_,
                            hash + stripe, uniform);
  }
  return passed;
}

int Router::cross_switches(int from_leaf, int to_leaf, double load, std::uint64_t hash, bool uniform) {
  if (from_leaf == to_leaf) return 1;
  const SwitchNetwork& switches = topology_.switches();
  if (!topology_.hashes()) {
    const int top = switches.levels_apart(from_leaf, to_leaf);
    for (int level = 0; level < top; ++level) {
      const double spread = load * (level + 1 == top && !uniform ? switches.detour(level) : 1);
      add(topology_.switch_link({{level, switches.block_of(from_leaf, level)}, true}), spread);
      add(topology_.switch_link({{level, switches.block_of(to_leaf, level)}, false}), spread);
    }
    return switches.switches_between(from_leaf, to_leaf);
  }
  const auto dead = [this](Crossing crossing) { return topology_.is_dead(topology_.switch_link(crossing)); };
  for (int queue_pair = 0; queue_pair < topology_.queue_pairs(); ++queue_pair) {
    for (int attempt = 0; attempt < rehash_attempts; ++attempt) {
      path_.clear();
      switches.hashed_path(from_leaf, to_leaf, hash_of(hash, queue_pair * rehash_attempts + attempt), path_);
      if (!topology_.has_faults() || std::ranges::none_of(path_, dead)) break;
    }
    for (const Crossing crossing : path_) add(topology_.switch_link(crossing), load / topology_.queue_pairs());
  }
  return switches.switches_between(from_leaf, to_leaf);
}

void Router::send_to_scale_up_switch(int gpu, double load) {
  for (const bool outward : {true, false}) add(topology_.scale_up_link(gpu, outward), load);
}

void Router::send_to_leaf(int gpu, double load) {
  for (int stripe = 0; stripe < stripes_; ++stripe) {
    for (const bool outward : {true, false})
      add_nic(gpu / topology_.gpus_per_node(), nic_for(gpu, stripe), outward, load / stripes_);
  }
}

void Router::exchange_in_domain(std::span<const int> members, double load) {
  for (const int from : members) {
    if (topology_.is_mesh()) {
      for (const int to : members) cross_domain(from, to, load);
    } else {
      send_to_scale_up_switch(from, load * (count_of(members) - 1));
    }
  }
}

void Router::exchange(std::span<const int> gpus, double load) {
  const std::vector<std::span<const int>> domains = by_domain(topology_, gpus);
  for (const std::span<const int> members : domains) exchange_in_domain(members, load);
  if (domains.size() == 1) return;

  // With PXN each rail is an exchange of its own, among the GPUs that relay for it. So is each stripe.
  const int per_node = topology_.gpus_per_node(), rails = topology_.relays_to_rail() ? per_node : 1;
  std::vector<Endpoint> endpoints;
  for (int part = 0; part < rails * stripes_; ++part) {
    const int rail = part / stripes_;
    const auto on_rail = [&](int gpu) { return rails == 1 || gpu % per_node == rail; };
    const auto receivers = std::ranges::count_if(gpus, on_rail);
    if (receivers == 0) continue;
    endpoints.clear();
    for (const std::span<const int> members : domains) {
      const auto elsewhere = static_cast<double>(receivers - std::ranges::count_if(members, on_rail));
      for (const int gpu : members) {
        const int relay = relay_for(gpu, rail);
        cross_domain(gpu, relay, load / stripes_ * elsewhere);
        const Endpoint endpoint{gpu / per_node, nic_for(relay, part % stripes_), topology_.domain_of(gpu), 0, 0};
        if (endpoints.empty() || endpoints.back().node != endpoint.node || endpoints.back().nic != endpoint.nic ||
            endpoints.back().domain != endpoint.domain) {
          endpoints.push_back(endpoint);
        }
        ++endpoints.back().sends;
        if (on_rail(gpu)) ++endpoints.back().receives;
      }
    }
    exchange_between(endpoints, load / stripes_);
  }
}

// Endpoints come domain by domain. Each sends `load` x its sends x the other's receives to those of other domains.
void Router::exchange_between(std::span<const Endpoint> endpoints, double load) {
  struct Weights {
    double sends = 0, receives = 0;
  };
  const auto sum = [](std::span<const Endpoint> some) {
    Weights weights;
    for (const Endpoint& each : some) weights = {weights.sends + each.sends, weights.receives + each.receives};
    return weights;
  };
  const SwitchNetwork& switches = topology_.switches();
  std::map<LinkId, double> pairs;  // across each block's edge
  const auto count_pairs = [&](std::span<const Endpoint> some, double sign) {
    const Weights all = sum(some);
    for (int level = 0; level < count_of(switches.levels()); ++level) {
      std::map<int, Weights> inside;
      for (const Endpoint& each : some) {
        Weights& block = inside[switches.block_of(switches.leaf_of(each.node, each.nic), level)];
        block = {block.sends + each.sends, block.receives + each.receives};
      }
      if (inside.size() == 1) return;
      for (const auto& [block, weights] : inside) {
        pairs[topology_.switch_link({{level, block}, true})] +=
            sign * weights.sends * (all.receives - weights.receives);
        pairs[topology_.switch_link({{level, block}, false})] += sign * weights.receives * (all.sends - weights.sends);
      }
    }
  };

  const Weights all = sum(endpoints);
  count_pairs(endpoints, 1);
  for (auto first = endpoints.begin(); first != endpoints.end();) {
    const auto last =
        std::find_if(first, endpoints.end(), [first](const Endpoint& each) { return each.domain != first->domain; });
    const std::span<const Endpoint> domain(first, last);
    const Weights own = sum(domain);
    if (domain.size() > 1) count_pairs(domain, -1);
    for (const Endpoint& each : domain) {
      add_nic(each.node, each.nic, true, load * each.sends * (all.receives - own.receives));
      add_nic(each.node, each.nic, false, load * each.receives * (all.sends - own.sends));
    }
    first = last;
  }
  for (const auto& [link, count] : pairs) {
    if (count < 1e-6) continue;
    if (topology_.hashes()) {
      bundles_[link].load += load * count;
      bundles_[link].flows += count * topology_.queue_pairs();
    } else {
      add(link, load * count);
    }
  }
}

// Hashing deals a block's flows onto its cables at random: one by one when they are few, and else by the normal limit.
void Router::deal(Crossing first_cable, const Bundle& bundle, std::uint64_t seed) {
  std::vector<LinkId> cables;
  for (Crossing cable = first_cable; cable.uplink.index < topology_.switches().levels()[cable.uplink.level].uplinks;
       ++cable.uplink.index) {
    if (!topology_.is_dead(topology_.switch_link(cable))) cables.push_back(topology_.switch_link(cable));
  }
  if (cables.empty()) cables.push_back(topology_.switch_link(first_cable));
  RandomStream random(seed, "ecmp", topology_.switch_link(first_cable));
  const double mean = bundle.flows / count_of(cables);
  if (mean < 30) {
    const int flows = static_cast<int>(std::ceil(bundle.flows));
    for (int flow = 0; flow < flows; ++flow) add(cables[random.below(count_of(cables))], bundle.load / flows);
    return;
  }
  const double deviation = std::sqrt(mean * (1 - 1.0 / count_of(cables)));
  for (const LinkId cable : cables) add(cable, bundle.load / bundle.flows * (mean + deviation * random.normal()));
}

std::vector<LinkLoad> Router::take(std::uint64_t seed) {
  for (const auto& [link, bundle] : bundles_) deal(topology_.crossing_of(link), bundle, seed);
  bundles_.clear();
  std::vector<LinkLoad> result(touched_.size());
  std::ranges::transform(touched_, result.begin(),
                         [this](LinkId link) { return LinkLoad{link, std::exchange(loads_[link], 0)}; });
  touched_.clear();
  return result;
}

}  // namespace flopcast::core
