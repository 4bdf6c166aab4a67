#include "models/collectives/even_loads.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace flopcast::core {
namespace {

// Among fewer cables, the fullest differs too much from draw to draw to be counted on.
constexpr double least_cables_for_collisions = 256;

int members_at(int stride, int size, int places) { return std::clamp(ceil_div(places, stride), 1, size); }

// Hashing puts about sqrt(2 ln n) standard deviations more than the mean on the fullest of n cables. Half of that
// variance is taken, so that a lucky draw is still no better.
double flows_on_fullest_cable(double mean, double cables) {
  return cables < least_cables_for_collisions ? mean : std::max(1.0, mean + std::sqrt(mean * std::log(cables)));
}

}  // namespace

EvenLoads::EvenLoads(const TopologySpec& spec, const SwitchNetwork& switches, const DeviceMesh& mesh)
    : spec_(spec), mesh_(mesh) {
  for (int level = 0; level < count_of(switches.levels()); ++level) {
    const auto block_of = [&](int node, int nic) { return switches.block_of(switches.leaf_of(node, nic), level); };
    const auto nodes = std::views::iota(0, spec.nodes());
    const auto inside = std::ranges::partition_point(nodes, [&](int node) { return block_of(node, 0) == 0; });
    const int rails = 1 + block_of(0, spec.nics_per_node - 1);
    tiers_.push_back({*inside * spec.gpus_per_node, rails * switches.levels()[level].uplinks});
  }
}

// Of the first so many ranks, those in the first stage.
int EvenLoads::places_among(int ranks) const {
  const int stride = mesh_.stride(Axis::pp);
  return std::min(mesh_.ranks() / mesh_.pp, ranks <= stride ? ranks : std::max(stride, ceil_div(ranks, mesh_.pp)));
}

// Of the first so many ranks, those in the group of the first.
int EvenLoads::members_among(Communicator communicator, int ranks) const {
  const int size = group_size(mesh_, communicator), places = places_among(ranks);
  const auto along = [&](Axis axis) { return members_at(mesh_.stride(axis), mesh_.degree(axis), ranks); };
  switch (communicator) {
    case Communicator::tp:
      return along(Axis::tp);
    case Communicator::cp:
      return along(Axis::cp);
    case Communicator::etp:
      return members_at(1, size, places);
    case Communicator::ep:
      return members_at(mesh_.etp, size, places);
    case Communicator::expert_shard:
      return members_at(mesh_.etp * mesh_.ep, size, places);
    case Communicator::expert_replica:
      return members_at(mesh_.etp * mesh_.ep * mesh_.expert_shard(), size, places);
    case Communicator::shard:
      return members_at(along(Axis::tp), size, places);
    case Communicator::replica:
      return members_at(along(Axis::tp) * mesh_.shard, size, places);
    default:
      return members_at(mesh_.stride(Axis::pp), size, ranks);
  }
}

Bottlenecks EvenLoads::shape(Communicator communicator) const {
  const int ranks = group_size(mesh_, communicator), together = members_among(communicator, spec_.scale_up_domain);
  // Stages that share a domain still send from one domain to the next.
  if (is_pipeline(communicator) && ranks > 1 && mesh_.stride(Axis::pp) * mesh_.pp > spec_.scale_up_domain)
    return {ranks, ranks, 1};
  return {ranks, ceil_div(ranks, together), together};
}

// Of each byte of volume, what the mean GPU sends out of a run of so many ranks.
double EvenLoads::sent_out(Communicator communicator, Pattern pattern, int ranks) const {
  const bool from_domain = is_pipeline(communicator) && ranks <= std::max(spec_.scale_up_domain, spec_.gpus_per_node);
  const double size = group_size(mesh_, communicator), inside = from_domain ? 1 : members_among(communicator, ranks);
  if (inside == size) return 0;
  return pattern == Pattern::exchange ? 1 - inside / size : 1 / inside;
}

double EvenLoads::scale_up_load(Pattern pattern, const Bottlenecks& shape) const {
  const double peers = shape.per_domain - 1;
  if (peers == 0) return 0;
  const bool mesh = spec_.scale_up == ScaleUp::mesh;
  const double links = mesh ? peers : 1, open_chain = peers / shape.per_domain;
  switch (pattern) {
    case Pattern::shift:
      return 1;
    case Pattern::exchange:
      return peers / shape.ranks / links;
    case Pattern::ring:
    case Pattern::chain:
      return (shape.domains == 1 ? 1 : open_chain) / links;
    default:
      return pattern == Pattern::tree || mesh ? 2 * open_chain / links : 1 + 1.0 / shape.per_domain;
  }
}

void EvenLoads::load_uplinks(Communicator communicator, Pattern pattern, Bottlenecks& loads) const {
  const int domain = std::max(spec_.scale_up_domain, spec_.gpus_per_node);
  const double from_domain = sent_out(communicator, pattern, domain);
  const bool scattered = mesh_.placement == Placement::random;
  // A lane is a GPU's whole volume, or in a ring or a tree one channel's share of it.
  const double lane = pattern == Pattern::exchange ? 1.0 / loads.ranks
                      : pattern == Pattern::shift  ? 1
                                                   : sender_share(Pattern::ring, loads);
  const double flow = lane / spec_.queue_pairs * std::min(1.0, 1.0 * spec_.gpus_per_node / spec_.nics_per_node) *
                      (pattern == Pattern::tree || pattern == Pattern::nvls_tree ? 0.5 : 1);
  for (const Tier& tier : tiers_) {
    const double of_cluster = 1.0 * tier.gpus / spec_.gpus;
    const double each = scattered ? from_domain * (1 - of_cluster) : sent_out(communicator, pattern, tier.gpus);
    // A job that one block could hold may be drawn there.
    if (each <= 0 || tier.gpus < domain || mesh_.ranks() <= tier.gpus) continue;
    const double of_job = scattered ? of_cluster * mesh_.ranks() : tier.gpus;
    const double of_stage = scattered ? of_job / mesh_.pp : places_among(tier.gpus);
    const auto time_of = [&](double senders, double blocks) {
      const double mean = senders * each / tier.cables;
      if (spec_.routing != Routing::ecmp) return mean / spec_.nic_speed;
      return flow * flows_on_fullest_cable(mean / flow, blocks * tier.cables) / spec_.nic_speed;
    };
    loads.busiest.of(LinkKind::uplink) =
        std::max(loads.busiest.of(LinkKind::uplink), time_of(of_stage, mesh_.ranks() / (mesh_.pp * of_stage)));
    loads.even_uplink = std::max(loads.even_uplink, of_job * each / tier.cables / spec_.nic_speed);
    loads.switches += 2 * std::min(1.0, each / from_domain);
  }
}

Bottlenecks EvenLoads::bottlenecks(Communicator communicator, Pattern pattern) const {
  Bottlenecks loads = shape(communicator);
  loads.busiest.of(LinkKind::scale_up) = scale_up_load(pattern, loads) / spec_.scale_up_speed;
  if (loads.domains > 1) {
    // A node in the middle of the double tree has up to four neighbours, each with half of a channel.
    const bool tree = pattern == Pattern::tree || pattern == Pattern::nvls_tree;
    const double each =
        sent_out(communicator, pattern, spec_.scale_up_domain) * (tree ? std::min(loads.domains, 4) / 2.0 : 1);
    const double of_node = each * places_among(spec_.gpus_per_node);
    const double of_one = (pattern == Pattern::shift ? 1 : each) * spec_.gpus_per_node / spec_.nics_per_node;
    loads.nic_load = std::max(of_node / spec_.nics_per_node, std::min(of_one, pattern == Pattern::shift ? 1 : each));
    loads.busiest.of(LinkKind::nic) = loads.nic_load / spec_.nic_speed;
    if (spec_.host_limit > Bandwidth{}) loads.busiest.of(LinkKind::host) = of_node / spec_.host_limit;
    loads.switches = 1;
    if (pattern != Pattern::in_network) load_uplinks(communicator, pattern, loads);
  }
  const bool some_stay =
      is_pipeline(communicator) && loads.domains > 1 && mesh_.stride(Axis::pp) < spec_.scale_up_domain;
  if (!some_stay) loads.lightest = loads.busiest;
  return loads;
}

bool EvenLoads::leaves_domain(Communicator direction, int stage) const {
  const int stride = mesh_.stride(Axis::pp), domain = spec_.scale_up_domain;
  return stage * stride / domain != receiving_stage(direction, stage, mesh_.pp) * stride / domain;
}

Path EvenLoads::path(Communicator communicator, const Bottlenecks& loads, int stage) const {
  const auto link = [&](LinkKind kind, int first_stage) {
    // In a mesh, each kind of traffic has links to peers of its own.
    const bool own = kind == LinkKind::scale_up && spec_.scale_up == ScaleUp::mesh;
    return static_cast<int>(own ? link_kinds + index_of(communicator) : index_of(kind)) * mesh_.pp + first_stage;
  };
  if (is_pipeline(communicator) && !leaves_domain(communicator, stage))
    return {{link(LinkKind::scale_up, stage), LinkKind::scale_up, 1 / spec_.scale_up_speed}};
  // Stages in one node share its host, and its NICs unless each has its own.
  const int stride = mesh_.stride(Axis::pp), node = spec_.gpus_per_node;
  const int first_in_node = ceil_div(stage * stride / node * node, stride);
  const bool shares_nics = spec_.nics_per_node == 1;
  Path path;
  for (const auto& [kind, first_stage] : {std::pair{LinkKind::scale_up, stage},
                                          {LinkKind::host, first_in_node},
                                          {LinkKind::nic, shares_nics ? first_in_node : stage},
                                          {LinkKind::uplink, stage}}) {
    if (loads.busiest.of(kind) > SecondsPerByte{})
      path.push_back({link(kind, first_stage), kind, loads.busiest.of(kind)});
  }
  return path;
}

}  // namespace flopcast::core
