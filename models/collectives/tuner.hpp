#pragma once
#include <functional>
#include <optional>

#include "models/collectives/collective.hpp"
#include "models/collectives/footprint.hpp"

namespace flopcast::core {

// How long the busiest links spend sending.
struct LinkTimes {
  Seconds node;    // a NIC, or the host's sockets
  Seconds uplink;  // if a block's uplinks share their load evenly

  void add(const LinkTimes& more, double times = 1) {
    node += times * more.node;
    uplink += times * more.uplink;
  }
};

// A collective as the wires will see it: a latency, then `volume` through the pattern's edges in `rounds` steps.
struct Transfer {
  Pattern pattern = Pattern::ring;
  Algorithm algorithm = Algorithm::ring;
  Protocol protocol = Protocol::simple;
  Seconds latency;
  Bytes volume;
  int rounds = 1;
  ByLinkKind<double> efficiency{{1, 1, 1, 1}};
  SecondsPerByte pace;  // the least time that the GPUs' own channels take for a byte of volume
  Seconds time_alone;
  Seconds least_time;  // alone, in the stage where it is quickest
  LinkTimes sending;
};

struct Call {
  Collective collective = Collective::all_reduce;
  Bytes size;  // as nccl-tests counts it
  Algorithm algorithm = Algorithm::automatic;
  bool one_way = false;              // a send_recv from the first of two ranks only
  double network_efficiency = 1;     // what the caller's software reaches of a benchmark's rate between nodes
  std::optional<Protocol> protocol;  // forced; sends and receives ignore it
  double latency_share = 1;          // of nccl-tests' latency, which is less for a call replayed from a CUDA graph
};

using BottlenecksOf = std::function<Bottlenecks(Pattern)>;

// The fastest algorithm and protocol that NCCL allows for the call, or none if it allows none. `shape` is the group's.
std::optional<Transfer> tune(const Call& call, const Machine& machine, const Bottlenecks& shape,
                             const BottlenecksOf& bottlenecks_of);

}  // namespace flopcast::core
