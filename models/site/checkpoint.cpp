#include "models/site/checkpoint.hpp"

#include <algorithm>
#include <cmath>

#include "models/scenario/scenario.hpp"

namespace flopcast::core {
namespace {

Bandwidth node_fabric_bandwidth(const Machine& machine) {
  return machine.fabric.nics_per_node * machine.fabric.nic_speed;
}

// What `nodes` nodes together get of the shared system.
Bandwidth reachable(const Cluster& cluster, int nodes, Bandwidth whole, Bandwidth each) {
  if (cluster.storage.network == StorageNetwork::shared) each = std::min(each, node_fabric_bandwidth(cluster));
  return std::min(whole, nodes * each);
}

Bandwidth shared_read(const Cluster& cluster, int nodes) {
  return reachable(cluster, nodes, cluster.storage.read, cluster.storage.node_read);
}

// A write that goes on beside training. It and the loader share the storage max-min fairly.
CheckpointTimes background_write(const Cluster& cluster, Bytes size, int nodes, Seconds alone, double loader_share) {
  const double loader_gets = std::min(loader_share, 0.5);
  const Seconds lasts = alone / (1 - loader_gets);
  Seconds stall = loader_share > loader_gets ? lasts * (1 - loader_gets / loader_share) : Seconds{};
  if (cluster.storage.network == StorageNetwork::shared) stall += size / (nodes * node_fabric_bandwidth(cluster));
  stall = std::min(stall, lasts);
  return {stall, lasts - stall};
}

Seconds restore_time(const Cluster& cluster, Bytes size, int nodes) {
  const StorageKind& kind = *cluster.storage.kind;
  if (!kind.has_local_drives()) return size / shared_read(cluster, nodes);
  // The survivors still have their shards. The replacement fetches its own.
  return std::max(size / nodes / kind.local_read, size / nodes / shared_read(cluster, 1));
}

}  // namespace

Seconds InputTimes::longest() const { return std::max({bandwidth, latency, host}); }

Bytes checkpoint_size(const Scenario& scenario) {
  if (!scenario.model) return {};
  return scenario.model->parameters() * scenario.reliability.checkpoint_bytes_per_parameter * units::byte;
}

InputTimes input_times(const Scenario& scenario) {
  const Cluster& cluster = scenario.cluster;
  const Storage& storage = cluster.storage;
  const StorageKind& kind = *storage.kind;
  const Training& training = scenario.training;
  const int nodes = ceil_div(training.gpus, cluster.gpus_per_node);
  const Bandwidth read = kind.has_local_drives() ? nodes * kind.local_read : shared_read(cluster, nodes);
  const double rounds = std::ceil(1.0 * training.global_batch / nodes / kind.reads_in_flight);  // a read a sequence
  return {training.tokens_per_step() * storage.bytes_per_token * units::byte / read, rounds * *storage.latency,
          training.tokens_per_step() / (nodes * storage.host_tokens_per_second) * units::second};
}

CheckpointTimes checkpoint_times(const Scenario& scenario, Bytes size, int gpus, double loader_share) {
  const Cluster& cluster = scenario.cluster;
  const Storage& storage = cluster.storage;
  const bool local = storage.kind->has_local_drives(), async = scenario.reliability.async_checkpoint;
  const int nodes = ceil_div(gpus, cluster.gpus_per_node);
  const Seconds copy = size / (gpus * cluster.gpu.server.gpu_copy);
  const Seconds staging = *storage.gpudirect ? Seconds{} : copy;
  const Seconds write = *storage.latency + size / reachable(cluster, nodes, storage.write, storage.node_write);

  CheckpointTimes times{staging + write};
  if (async || local) {
    // A dead node takes its drives with it, so a local checkpoint counts only once it is offloaded.
    times = background_write(cluster, size, nodes, write, local ? 0 : loader_share);
    times.stall += async ? copy : staging + size / (nodes * storage.kind->local_write);
  }
  times.restore = *storage.latency + restore_time(cluster, size, nodes) + staging;
  return times;
}

}  // namespace flopcast::core
