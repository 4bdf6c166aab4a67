#pragma once
#include "models/collectives/pattern.hpp"

namespace flopcast::core {

// A link's load over a NIC's, from which it binds. The margin is for rounding.
constexpr double above_a_nic = 1.001;

using SecondsPerByte = decltype(Seconds{1} / Bytes{1});
using Groups = std::vector<std::vector<int>>;  // GPUs, in rank order

// What decides a collective's time when it is alone on the wires. Of several groups, it takes the worst of each.
struct Bottlenecks {
  int ranks = 1, domains = 1, per_domain = 1;
  double switches = 0;  // passed by the mean edge between domains

  double nic_load = 0;  // the most of each byte of volume that one NIC carries, whatever its speed
  ByLinkKind<SecondsPerByte> busiest{};
  ByLinkKind<SecondsPerByte> lightest{};  // the least of `busiest` among a pipeline's stages

  LinkId busiest_uplink = -1;
  SecondsPerByte even_uplink{};  // what that link would carry if its block's uplinks shared their load evenly

  void widen(const Bottlenecks& other);
  // Uplinks, and not the NICs, set its pace.
  bool uplinks_bind() const { return busiest.of(LinkKind::uplink) > above_a_nic * busiest.of(LinkKind::nic); }
};

// Where a pattern's traffic goes when all its groups run at once. It holds no message size and no fitted constant.
struct Footprint {
  Bottlenecks bottlenecks;
  std::vector<LinkLoad> loads;
  std::vector<float> fullness;  // of each of those links, when it runs as fast as its busiest of that kind allows
};

// NICs and uplinks lose the same to the protocol, so they count as one kind.
constexpr LinkKind compared_as(LinkKind kind) { return kind == LinkKind::uplink ? LinkKind::nic : kind; }

// The group's shape alone, with no routing.
Bottlenecks shape_of(const Topology& topology, std::span<const int> gpus);
Footprint footprint_of(Pattern pattern, const Groups& groups, std::uint64_t communicator, const Topology& topology,
                       Router& router);

// Several at once.
Footprint combined(std::span<const Footprint* const> parts, const Topology& topology);

// The share of the volume that one GPU sends out of its domain, or within it if the group has only one.
double sender_share(Pattern pattern, const Bottlenecks& shape);

// The time that a byte of volume takes on a link, before protocol losses.
struct LinkUse {
  int link = 0;
  LinkKind kind = LinkKind::nic;
  SecondsPerByte time;
};
using Path = std::vector<LinkUse>;

Path path_of(const std::vector<LinkLoad>& loads, const Topology& topology);

}  // namespace flopcast::core
