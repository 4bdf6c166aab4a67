#include "models/collectives/pattern.hpp"

#include <algorithm>

#include "models/base/random.hpp"

namespace flopcast::core {
namespace {

using VisitEdge = std::function<void(const Edge&)>;

// A group, seen as NCCL sees it: runs of GPUs that share a domain, with a channel for each GPU's NICs.
class Group {
 public:
  Group(const Topology& topology, std::span<const int> gpus, const VisitEdge& visit, Lanes lanes)
      : domains_(by_domain(topology, gpus)), mesh_(topology.is_mesh()), lanes_(lanes), visit_(visit) {
    for (const std::span<const int> members : domains_)
      channels_ = std::max(channels_, std::min(most_channels, count_of(members)));
  }

  void ring(bool closed) const {
    if (domains() == 1) {
      const std::span<const int> members = domains_.front();
      for (int i = 0; i < count_of(members) - (closed ? 0 : 1); ++i) pass_on(members, i, 0, 1);
      return;
    }
    chains(1);
    for (int channel = 0; channel < channels_; ++channel) {
      for (int domain = 0; domain < domains() - (closed ? 0 : 1); ++domain)
        visit_({channel, head(domain, channel), head((domain + 1) % domains(), channel), 1.0 / channels_});
    }
  }

  // Each channel passes through every domain, from its head to the GPU before that.
  void chains(double share) const {
    for (const std::span<const int> members : domains_) {
      const int size = count_of(members);
      for (int i = 0; size > 1 && i < size; ++i) {
        const int next = (i + 1) % size, ending_here = (channels_ - next + size - 1) / size;
        if (lanes_ == Lanes::merged) pass_on(members, i, 0, share * (channels_ - ending_here) / channels_);
        for (int channel = 0; lanes_ == Lanes::apart && channel < channels_; ++channel) {
          if (channel % size != next) pass_on(members, i, channel, share / channels_);
        }
      }
    }
  }

  void double_tree() const {
    const double share = 0.5 / channels_;
    for (int lane = 0; lane < 2 * channels_; ++lane) {
      const int channel = lane % channels_;
      for (int domain = 0; domain < domains(); ++domain) {
        const int parent = tree_parent(lane / channels_, domain, domains());
        if (parent < 0) continue;
        visit_({lane, head(domain, channel), head(parent, channel), share});
        visit_({lane, head(parent, channel), head(domain, channel), share});
      }
    }
  }

  // Each GPU sends its whole buffer to be summed, and then its slice of the result to be multicast.
  void nvls() const {
    for (const std::span<const int> members : domains_) {
      if (members.size() == 1) continue;
      for (const int gpu : members) visit_({0, gpu, Edge::scale_up_switch, 1 + 1.0 / count_of(members)});
    }
  }

  void leaf_reduction() const {
    for (int channel = 0; channel < channels_; ++channel) {
      for (int domain = 0; domain < domains(); ++domain)
        visit_({channel, head(domain, channel), Edge::leaf_switch, 1.0 / channels_});
    }
  }

 private:
  int domains() const { return count_of(domains_); }
  int head(int domain, int channel) const { return domains_[domain][channel % count_of(domains_[domain])]; }

  void pass_on(std::span<const int> members, int place, int lane, double share) const {
    const int size = count_of(members), from = members[place];
    if (!mesh_) return visit_({lane, from, members[(place + 1) % size], share});
    // On a mesh the channels take different orders, which between them use every link inside the group.
    for (const int to : members) {
      if (to != from) visit_({lane, from, to, share / (size - 1)});
    }
  }

  std::vector<std::span<const int>> domains_;
  int channels_ = 1;
  bool mesh_;
  Lanes lanes_;
  const VisitEdge& visit_;
};

int first_tree_parent(int node, int nodes) {
  if (node == 0) return -1;
  const int bit = node & -node, above = (node ^ bit) | (bit << 1);
  return above < nodes ? above : node ^ bit;
}

}  // namespace

int tree_parent(int tree, int node, int nodes) {
  if (tree == 0) return first_tree_parent(node, nodes);
  const bool mirrored = nodes % 2 == 0;
  const int parent = first_tree_parent(mirrored ? nodes - 1 - node : (node + nodes - 1) % nodes, nodes);
  if (parent < 0) return -1;
  return mirrored ? nodes - 1 - parent : (parent + 1) % nodes;
}

void for_each_edge(Pattern pattern, const Topology& topology, std::span<const int> gpus, const VisitEdge& visit,
                   Lanes lanes) {
  const int ranks = count_of(gpus);
  if (ranks < 2) return;
  if (ranks == 2 && pattern == Pattern::chain) return visit({0, gpus[0], gpus[1], 1});
  if (pattern == Pattern::shift || pattern == Pattern::exchange) {
    const int peers = pattern == Pattern::shift ? 1 : ranks - 1;
    for (int rank = 0; rank < ranks; ++rank) {
      for (int on = 1; on <= peers; ++on)
        visit({0, gpus[rank], gpus[(rank + on) % ranks], pattern == Pattern::shift ? 1 : 1.0 / ranks});
    }
    return;
  }
  const Group group(topology, gpus, visit, lanes);
  if (pattern == Pattern::ring || pattern == Pattern::chain) return group.ring(pattern == Pattern::ring);
  if (pattern == Pattern::tree || topology.is_mesh()) {
    // Sums go up a chain to each channel's head, and results come back down it. Every port then sends and receives
    // twice, so one direction at twice the share loads the links alike with half the edges.
    group.chains(2);
  } else {
    group.nvls();
  }
  if (pattern == Pattern::tree || pattern == Pattern::nvls_tree) group.double_tree();
  if (pattern == Pattern::in_network) group.leaf_reduction();
}

int route(const Edge& edge, Pattern pattern, std::uint64_t communicator, Router& router) {
  if (edge.to >= 0) {
    return router.send(edge.from, edge.to, edge.share, hash_of(communicator, edge.from, edge.to, edge.lane),
                       pattern == Pattern::exchange);
  }
  if (edge.to == Edge::scale_up_switch) {
    router.send_to_scale_up_switch(edge.from, edge.share);
    return 0;
  }
  router.send_to_leaf(edge.from, edge.share);
  return 1;
}

}  // namespace flopcast::core
