#pragma once
#include "models/base/choice.hpp"

namespace flopcast::core {

enum class Collective { all_reduce, all_gather, reduce_scatter, all_to_all, broadcast, send_recv };
constexpr auto names_of(Collective) {
  return names("all_reduce", "all_gather", "reduce_scatter", "all_to_all", "broadcast", "send_recv");
}

enum class Algorithm { automatic, ring, tree, nvls, nvls_tree, in_network, direct };
constexpr auto names_of(Algorithm) {
  return names("auto", "ring", "tree", "nvls", "nvls_tree", "in_network", "direct");
}

enum class Protocol { ll, ll128, simple };
constexpr auto names_of(Protocol) { return names("LL", "LL128", "Simple"); }

// Bus bandwidth over algorithm bandwidth, as nccl-tests defines it.
constexpr double bus_factor(Collective collective, int ranks) {
  if (collective == Collective::broadcast || collective == Collective::send_recv) return 1;
  return (collective == Collective::all_reduce ? 2.0 : 1.0) * (ranks - 1) / ranks;
}

}  // namespace flopcast::core
