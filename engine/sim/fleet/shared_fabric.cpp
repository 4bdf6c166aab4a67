#include "engine/sim/fleet/shared_fabric.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace flopcast::core {
namespace {

constexpr double full_link = 1024;
// A slowed job sends for longer, which slows its neighbours in turn. That dies out fast, and later events
// carry on what is left.
constexpr int most_sweeps = 2;
// Where hundreds of jobs share a link, working them all out at every start and end would cost their square. So once
// the reserve is spent, each start or end pays for this many reads of a link, and jobs take turns.
constexpr std::int64_t reads_in_reserve = 500'000, reads_for_a_change = 16;
constexpr int reads_for_hashing = 8;  // what its arithmetic costs

// Of so many standard normal draws: Blom's position, in Tukey's approximation of the quantile.
double expected_maximum(double draws) {
  const double position = (draws - 0.375) / (draws + 0.25);
  return 4.91 * (std::pow(position, 0.14) - std::pow(1 - position, 0.14));
}

}  // namespace

SharedFabric::SharedFabric(const UplinkTiers& tiers, RandomStream random) : tiers_(tiers), random_(random) {
  for (const UplinkTier& tier : tiers.tiers) {
    first_link_.push_back(count_of(links_));
    links_.resize(links_.size() + tier.block_of.back() + 1);
  }
}

// A collective waits for its slowest flow. The flows on that one's cable are the most of many binomial counts, here by
// the Cornish-Fisher expansion. Where few collide, they are one more than the expected number of collisions.
double SharedFabric::Sender::stretch_at(double load) const {
  if (hashing.flow_load > 0) {
    // The fullest cable of all is one of its own as far as the load is.
    const double own = std::min(1.0, hashing.own_load / load),
                 z = std::lerp(hashing.fullest_taken, hashing.fullest_of_all, own);
    const double mean = load / hashing.flow_load, others = std::max(0.0, mean - hashing.chance);
    const double most = mean + (1 - own) + z * std::sqrt(mean * (1 - hashing.chance)) +
                        std::max(0.0, z * z - 1) / 6 * std::max(0.0, 1 - 2 * hashing.chance);
    load = hashing.flow_load * std::max(1 + others, std::min(most, 1 + hashing.flows * others * (1 - own / 2)));
  }
  return std::max(least_stretch, load);
}

// Over all the phases. The stretch is smooth in the load, so phases with about the same are taken together.
double SharedFabric::Sender::hashed_excess(const std::array<Load, phases>& loads, Load own) const {
  constexpr int bands = 8;
  const Load range = std::ranges::max(loads) - own;
  if (range <= 0) return 0;
  std::array<Load, bands + 1> sums{}, counts{};
  const Load scale = (bands - 1) / range;
  for (const Load load : loads) {
    const int band = load > own ? 1 + static_cast<int>((load - own) * scale) : 0;
    sums[band] += load;
    ++counts[band];
  }
  double excess = 0;
  for (int band = 1; band <= bands; ++band) {
    if (counts[band] > 0)
      excess += counts[band] * std::max(0.0, stretch_at(sums[band] / counts[band] / full_link) - stretch_alone);
  }
  return excess;
}

SharedFabric::Sender SharedFabric::sender_on(std::span<const int> nodes, const TrafficKind& kind) const {
  Sender sender{&kind};
  std::vector<int> blocks(nodes.size());
  if (tiers_.nodes_per_domain > 1) {
    std::ranges::transform(nodes, blocks.begin(), [this](int node) { return node / tiers_.nodes_per_domain; });
    for (const Outflow& out : outflows_of(kind, blocks)) {
      const auto own_nodes = static_cast<double>(std::ranges::count(blocks, out.block));
      sender.least_stretch = std::max(sender.least_stretch, out.rate / (own_nodes * tiers_.node_rate));
    }
  }
  const int nics = tiers_.nics_per_node;
  const int flows_each = tiers_.queue_pairs * nics * (kind.pattern == GroupPattern::exchange ? nics : 1);
  double fullest = 0, crossings = 0, cables_taken = 0, cables = 0;
  for (std::size_t level = 0; level < tiers_.tiers.size(); ++level) {
    const UplinkTier& tier = tiers_.tiers[level];
    std::ranges::transform(nodes, blocks.begin(), [&tier](int node) { return tier.block_of[node]; });
    for (const Outflow& out : outflows_of(kind, blocks)) {
      const double load = out.rate / tier.capacity, flows = out.connections * flows_each;
      sender.demands.push_back({first_link_[level] + out.block, static_cast<Load>(std::lround(load * full_link))});
      crossings += 2 * flows;
      cables_taken += 2 * std::min<double>(flows, tier.cables);
      cables += 2 * tier.cables;
      if (load > fullest && flows > 0) sender.hashing = {load * tier.cables / flows, load, 1.0 / tier.choices};
      fullest = std::max(fullest, load);
    }
  }
  if (sender.hashing.flow_load > 0) {
    sender.hashing.flows = crossings;
    sender.hashing.fullest_taken = expected_maximum(cables_taken);
    sender.hashing.fullest_of_all = expected_maximum(cables);
  }
  sender.stretch = sender.stretch_alone = sender.stretch_at(fullest);
  for (Demand& demand : sender.demands) {
    const double held_back = std::max(1.0, demand.wanted / full_link) / std::max(sender.least_stretch, fullest);
    demand.made = static_cast<Load>(std::round(demand.wanted * std::min(1.0, held_back)));
  }
  return sender;
}

double SharedFabric::packed_slowdown(int nodes, const JobTraffic& traffic) {
  const auto [known, is_new] = packed_.try_emplace({&traffic, nodes}, 1.0);
  if (!is_new) return known->second;
  std::vector<int> first_nodes(nodes);
  std::iota(first_nodes.begin(), first_nodes.end(), 0);
  for (const TrafficKind& kind : traffic) known->second += kind.delay_at(sender_on(first_nodes, kind).stretch_alone);
  return known->second;
}

void SharedFabric::add(int id, std::span<const int> nodes, const JobTraffic& traffic) {
  if (id >= count_of(jobs_)) jobs_.resize(id + 1);
  Job& job = jobs_[id];
  double alone = 1;
  for (const TrafficKind& kind : traffic) {
    const Sender& sender = job.senders.emplace_back(sender_on(nodes, kind));
    alone += kind.delay_at(sender.stretch_alone);
    for (const Demand& demand : sender.demands) job.links.push_back(demand.link);
  }
  job.slowdown = {alone == 1 ? 1 : std::min(alone, packed_slowdown(count_of(nodes), traffic)), alone, alone};
  if (job.links.empty()) return;
  std::ranges::sort(job.links);
  job.links.erase(std::ranges::unique(job.links).begin(), job.links.end());
  for (const int link : job.links) links_[link].jobs.push_back(id);
  std::iota(job.order.begin(), job.order.end(), 0);
  for (int i = phases - 1; i > 0; --i) std::swap(job.order[i], job.order[random_.below(i + 1)]);
  const std::int64_t before = effort_;
  work_out(id);
  allowance_ += effort_ - before + reads_for_a_change;
  unsettle_neighbours(id, 1);
  unsettle(id, 1);
}

void SharedFabric::remove(int id) {
  if (id >= count_of(jobs_)) return;
  Job& job = jobs_[id];
  change_loads(job, -1);
  allowance_ += job.links.empty() ? 0 : reads_for_a_change;
  unsettle_neighbours(id, 1);
  for (const int link : job.links) std::erase(links_[link].jobs, id);
  job.links.clear();
  job.senders.clear();
}

void SharedFabric::change_loads(const Job& job, Load sign) {
  for (const Sender& sender : job.senders) {
    const std::array<Load, phases> sends = sender.sends;  // a copy cannot be a link's, so the loop is vectorized
    for (const Demand& demand : sender.demands) {
      std::array<Load, phases>& load = links_[demand.link].load;
      const Load change = sign * demand.made;
      for (int phase = 0; phase < phases; ++phase) load[phase] += sends[phase] * change;
    }
  }
}

void SharedFabric::unsettle(int id, int sweep) {
  if (jobs_[id].sweep != 0) return;
  jobs_[id].sweep = sweep;
  unsettled_.push_back(id);
}

void SharedFabric::unsettle_neighbours(int id, int sweep) {
  for (const int link : jobs_[id].links) {
    for (const int other : links_[link].jobs) {
      if (other != id) unsettle(other, sweep);
    }
  }
}

// Beyond a few, their number makes no difference.
int SharedFabric::count_neighbours(int id) {
  constexpr int many = 16;
  jobs_[id].counted = ++counts_;
  int count = 0;
  for (const int link : jobs_[id].links) {
    for (const int other : links_[link].jobs) count += std::exchange(jobs_[other].counted, counts_) != counts_ ? 1 : 0;
    if (count >= many) break;
  }
  return count;
}

// Its job's own load must be off the links.
double SharedFabric::stretch_now(const Sender& sender) {
  if (sender.demands.empty()) return sender.stretch_alone;
  effort_ += count_of(sender.demands) + (sender.hashing.flow_load > 0 ? reads_for_hashing : 0);
  std::array<Load, phases> fullest{};
  Load own = 0;
  for (const Demand& demand : sender.demands) {
    const std::array<Load, phases>& load = links_[demand.link].load;
    const Load wanted = demand.wanted;
    own = std::max(own, wanted);
    for (int phase = 0; phase < phases; ++phase) {
      const Load here = load[phase] + wanted;
      fullest[phase] = here > fullest[phase] ? here : fullest[phase];
    }
  }
  if (sender.hashing.flow_load > 0) return sender.stretch_alone + sender.hashed_excess(fullest, own) / phases;
  const Load harmless = std::max(own, static_cast<Load>(sender.stretch_alone * full_link));
  double excess = 0;
  for (const Load load : fullest) excess += std::max<Load>(0, load - harmless) / full_link;
  return sender.stretch_alone + excess / phases;
}

// Says whether its neighbours now see it send for more or less of the time, by more than rounding could make it.
//
// A transfer meets the others as they would be without its own job (the arrival theorem of closed queueing networks).
// So of what n neighbours add to a job's time on the wires, each of them sees (n - 1) / n.
bool SharedFabric::work_out(int id) {
  Job& job = jobs_[id];
  change_loads(job, -1);
  job.slowdown.shared = 1;
  for (Sender& sender : job.senders) {
    sender.stretch = stretch_now(sender);
    job.slowdown.shared += sender.kind->delay_at(sender.stretch);
  }
  const double seen = 1 - 1.0 / std::max(1, count_neighbours(id));
  const double time_seen = std::lerp(job.slowdown.alone, job.slowdown.shared, seen);
  bool changed = false;
  int next_phase = 0;
  for (Sender& sender : job.senders) {
    const double share = sender.kind->wire_share * std::lerp(sender.stretch_alone, sender.stretch, seen) / time_seen;
    const auto sent = static_cast<int>(std::lround(std::min(1.0, share) * phases));
    const int first = std::exchange(next_phase, next_phase + sent);
    if (sender.demands.empty() || (sent == sender.phases_sent && first == sender.first_phase)) continue;
    changed |= std::abs(sent - sender.phases_sent) > 1;
    sender.first_phase = first;
    sender.phases_sent = sent;
    sender.sends.fill(0);
    for (int i = first; i < first + sent; ++i) sender.sends[job.order[i % phases]] = 1;
  }
  change_loads(job, 1);
  return changed;
}

const std::vector<int>& SharedFabric::settle() {
  revisited_.clear();
  while (!unsettled_.empty() && effort_ < reads_in_reserve + allowance_) {
    const int id = unsettled_.front();
    unsettled_.pop_front();
    Job& job = jobs_[id];
    const int sweep = std::exchange(job.sweep, 0);
    if (job.links.empty()) continue;  // it has ended since
    if (work_out(id) && sweep < most_sweeps) unsettle_neighbours(id, sweep + 1);
    if (!std::exchange(job.revisited, true)) revisited_.push_back(id);
  }
  for (const int id : revisited_) jobs_[id].revisited = false;
  return revisited_;
}

}  // namespace flopcast::core
