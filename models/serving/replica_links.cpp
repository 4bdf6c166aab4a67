#include "models/serving/replica_links.hpp"

#include <algorithm>

namespace flopcast::core {

// In a mesh a GPU has only its links to the other ranks.
Bandwidth ReplicaLinks::peer_rate(int ranks) const {
  const Gpu& gpu = machine_.gpu;
  const double links = gpu.scale_up == ScaleUp::mesh ? (ranks - 1.0) / std::max(1, machine_.scale_up_domain - 1) : 1;
  return gpu.scale_up_bandwidth * links * gpu.architecture.all_to_all_efficiency;
}

Seconds ReplicaLinks::time(Collective collective, int ranks, Bytes size) const {
  if (ranks == 1) return {};
  const Architecture& design = machine_.gpu.architecture;
  const Seconds latency = design.one_shot * engine_.all_reduce_latency;
  // A graph saves the host's part of the launch. The ranks still have to meet.
  const Seconds library = nccl_(collective, ranks, size) - design.launch + latency;
  if (ranks > machine_.scale_up_domain || machine_.gpu.scale_up == ScaleUp::pcie) return library;
  const Seconds shares = size * ((ranks - 1.0) / ranks) / peer_rate(ranks);
  if (collective != Collective::all_reduce) return std::min(library, latency + shares);
  // One shot: each rank reads all of every other's. Two shots: a reduce_scatter and an all_gather.
  return std::min({library, latency + ranks * shares, 2 * (latency + shares)});
}

Seconds ReplicaLinks::send(Bytes size, int gpus) const {
  if (gpus <= machine_.scale_up_domain) return machine_.gpu.architecture.one_shot + size / peer_rate(2);
  const FabricSpec& fabric = machine_.fabric;
  const Transport& transport = fabric.transport;
  Bandwidth node =
      fabric.nics_per_node * machine_.working_nic_speed() * transport.payload_share() / fabric.oversubscription_at(0);
  if (transport.host_limit > Bandwidth{}) node = std::min(node, transport.host_limit);
  return transport.latency + transport.handshake + size / (node / machine_.gpus_per_node);
}

}  // namespace flopcast::core
