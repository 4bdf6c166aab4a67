#include "models/site/checkpoint.hpp"

#include <algorithm>
#include <cmath>

#include "models/hardware/machine.hpp"
#include "models/site/storage.hpp"

namespace flopcast::core {
namespace {

Bandwidth node_fabric_bandwidth(const Machine& machine) {
  return machine.fabric.nics_per_node * machine.working_nic_speed();
}

// What `nodes` nodes together get of the shared system.
Bandwidth reachable(const Machine& machine, const Storage& storage, int nodes, Bandwidth whole, Bandwidth each) {
  if (storage.network == StorageNetwork::shared) each = std::min(each, node_fabric_bandwidth(machine));
  return std::min(whole, nodes * each);
}

Bandwidth shared_read(const Machine& machine, const Storage& storage, int nodes) {
  return reachable(machine, storage, nodes, storage.read, storage.node_read);
}

// A write that goes on beside training. It and the loader share the storage max-min fairly.
CheckpointTimes background_write(const Machine& machine, const Storage& storage, Bytes size, int nodes, Seconds alone,
                                 double loader_share) {
  const double loader_gets = std::min(loader_share, 0.5);
  const Seconds lasts = alone / (1 - loader_gets);
  Seconds stall = loader_share > loader_gets ? lasts * (1 - loader_gets / loader_share) : Seconds{};
  if (storage.network == StorageNetwork::shared) stall += size / (nodes * node_fabric_bandwidth(machine));
  stall = std::min(stall, lasts);
  return {stall, lasts - stall};
}

Seconds restore_time(const Machine& machine, const Storage& storage, Bytes size, int nodes) {
  const StorageKind& kind = *storage.kind;
  if (!kind.has_local_drives()) return size / shared_read(machine, storage, nodes);
  // The survivors still have their shards. The replacement fetches its own.
  return std::max(size / nodes / kind.local_read, size / nodes / shared_read(machine, storage, 1));
}

}  // namespace

Seconds InputTimes::longest() const { return std::max({bandwidth, latency, host}); }

InputTimes input_times(const Machine& machine, const Storage& storage, int gpus, Batch batch) {
  const StorageKind& kind = *storage.kind;

  const int nodes = ceil_div(gpus, machine.gpus_per_node);
  const Bandwidth read = kind.has_local_drives() ? nodes * kind.local_read : shared_read(machine, storage, nodes);
  const double rounds = std::ceil(1.0 * batch.sequences / nodes / kind.reads_in_flight);  // a read a sequence
  return {batch.tokens * storage.bytes_per_token * units::byte / read, rounds * *storage.latency,
          batch.tokens / (nodes * storage.host_tokens_per_second) * units::second};
}

CheckpointTimes checkpoint_times(const Machine& machine, const Storage& storage, const CheckpointWrite& checkpoint) {
  const auto [size, gpus, async, loader_share] = checkpoint;
  const bool local = storage.kind->has_local_drives();
  const int nodes = ceil_div(gpus, machine.gpus_per_node);
  const Seconds copy = size / (gpus * machine.gpu.server.gpu_copy);
  const Seconds staging = *storage.gpudirect ? Seconds{} : copy;
  const Seconds write = *storage.latency + size / reachable(machine, storage, nodes, storage.write, storage.node_write);

  CheckpointTimes times{staging + write};
  if (async || local) {
    // A dead node takes its drives with it, so a local checkpoint counts only once it is offloaded.
    times = background_write(machine, storage, size, nodes, write, local ? 0 : loader_share);
    times.stall += async ? copy : staging + size / (nodes * storage.kind->local_write);
  }
  times.restore = *storage.latency + restore_time(machine, storage, size, nodes) + staging;
  return times;
}

}  // namespace flopcast::core
