#include "models/site/storage.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cmath>

#include "models/base/format.hpp"
#include "models/schema/declare.hpp"

namespace flopcast::core {
namespace {

// What storage that the scenario leaves open is sized for.
constexpr Seconds longest_default_save = 2 * units::minute;
constexpr Bandwidth least_default_read = 1 * units::gb_s;
constexpr double capacity_headroom = 1.25;

constexpr FieldRules rate{.min = 1e-4, .max = 1e9};
constexpr FieldRules needed_rate{.min = rate.min, .max = rate.max, .required = true};

Bandwidth default_read(const Storage& storage, int gpus, int nodes, Bytes checkpoint) {
  const StorageKind& kind = *storage.kind;

  // Local drives take the save, and what is behind them may take its time.
  const Bandwidth to_save =
      kind.has_local_drives() ? Bandwidth{} : checkpoint / longest_default_save / kind.write_share;
  const Bandwidth wanted = std::max({least_default_read, gpus * kind.usual_read_per_gpu, to_save});
  const Bandwidth usable = std::min(wanted, nodes * storage.node_read);
  return kind.most_read > Bandwidth{} ? std::min(usable, kind.most_read) : usable;
}

double shelves_filled(const Storage& storage) {
  return std::max(storage.capacity / storage.kind->shelf_capacity,
                  std::max(storage.read, storage.write) / storage.kind->shelf_bandwidth);
}

}  // namespace

const Record& StorageKind::record() {
  using K = StorageKind;
  static const Record record =
      Declare<K>()
          .field("node_read_gb_s", &K::node_read, "What one node can read.", needed_rate)
          .field("node_write_gb_s", &K::node_write, "What one node can write.", needed_rate)
          .field("buffered_node_gb_s", &K::buffered_node,
                 "What one node can move without GPUDirect Storage; no less by default.", rate)
          .field("gpudirect", &K::gpudirect, "It usually runs with GPUDirect Storage.")
          .field("latency_ms", &K::latency, "One read or file operation.", {.max = 1e6})
          .field("reads_in_flight", &K::reads_in_flight, "Reads that a node's loader keeps going at once.",
                 {.min = 1, .max = 1e6})
          .field("usual_gpu_read_gb_s", &K::usual_read_per_gpu, "Read bandwidth usually bought for each GPU.",
                 {.max = 1e4})
          .field("max_read_gb_s", &K::most_read, "The largest usual system; no limit by default.", rate)
          .field("write_share", &K::write_share, "Write bandwidth over read bandwidth.", {.min = 0.01, .max = 1})
          .field("usual_gpu_capacity_tb", &K::usual_capacity_per_gpu, "Capacity usually bought for each GPU.",
                 {.max = 1e4})
          .field("local_read_gb_s", &K::local_read, "Reads from a node's own drives; as writes by default.", rate)
          .field("local_write_gb_s", &K::local_write,
                 "Writes to a node's own drives, which offload to the shared system. No such drives by default.", rate)
          .field("local_price_usd", &K::local_price, "One node's drives.", {.max = 1e8})
          .field("usd_per_tb", &K::capacity_price, "The drives, for each usable TB.", {.max = 1e7})
          .field("usd_per_gb_s", &K::bandwidth_price, "The servers, for each GB/s.", {.max = 1e8})
          .field("shelf_tb", &K::shelf_capacity, "Usable capacity of one enclosure.",
                 {.min = 0.1, .max = 1e7, .required = true})
          .field("shelf_gb_s", &K::shelf_bandwidth, "Its bandwidth.", {.min = 0.1, .max = 1e7, .required = true})
          .field("shelf_w", &K::shelf_power, "Its draw.", {.max = 1e6})
          .field("shelf_peak_w", &K::shelf_peak_power, "Its rating.", {.max = 1e6})
          .field("shelf_rack_units", &K::shelf_rack_units, "Its height.", {.min = 1, .max = 48});
  return record;
}

const Record& Storage::record() {
  using S = Storage;
  static const Record record =
      Declare<S>()
          .field("kind", &S::kind,
                 "lustre, nfs, local-nvme or object. By default lustre, or local-nvme for a single node.",
                 {.primary = true, .fallback = "lustre"})
          .field("read_gb_s", &S::read,
                 "Read bandwidth of the whole system. By default it follows write_gb_s, or is sized to the cluster "
                 "and the checkpoint.",
                 rate)
          .field("write_gb_s", &S::write, "Write bandwidth of the whole system. By default it follows read_gb_s.", rate)
          .field("node_read_gb_s", &S::node_read, "What one node can read; the kind's by default.", rate)
          .field("node_write_gb_s", &S::node_write, "What one node can write; the kind's by default.", rate)
          .field("latency_ms", &S::latency, "One read or file operation; the kind's by default.", {.max = 1e6})
          .field("capacity_tb", &S::capacity, "Usable capacity. By default it is sized to the cluster and the job.",
                 {.min = 1e-3, .max = 1e10})
          .field("price_usd", &S::price, "The whole system. By default it follows from capacity and bandwidth.",
                 {.max = 1e12})
          .field("gpudirect", &S::gpudirect, "GPUDirect Storage, which bypasses host memory; the kind's by default.")
          .field("network", &S::network, "A network of its own, or the compute fabric.")
          .field("bytes_per_token", &S::bytes_per_token,
                 "Read for each token: 4 for tokenized text, thousands for images and video.", {.max = 1e9})
          .field("dataset_tb", &S::data_set, "The data set's size; by default what the run reads.", {.max = 1e10})
          .field("host_tokens_per_s", &S::host_tokens_per_second, "Tokens that one node's CPUs can prepare.",
                 {.min = 1, .max = 1e12});
  return record;
}

void Storage::fit_to(int gpus, int nodes, const StorageNeed& need, Reading& reading) {
  if (!kind) kind = reading.part<StorageKind>(nodes == 1 ? "local-nvme" : "lustre");
  if (kind->local_read == Bandwidth{}) kind->local_read = kind->local_write;
  if (!latency) latency = kind->latency;
  if (!gpudirect) gpudirect = kind->gpudirect;

  const auto node_rate = [&](Bandwidth direct) {
    return *gpudirect || kind->buffered_node == Bandwidth{} ? direct : std::min(direct, kind->buffered_node);
  };
  if (node_read == Bandwidth{}) node_read = node_rate(kind->node_read);
  if (node_write == Bandwidth{}) node_write = node_rate(kind->node_write);
  if (read == Bandwidth{})
    read = write > Bandwidth{} ? write / kind->write_share : default_read(*this, gpus, nodes, need.checkpoint);
  if (write == Bandwidth{}) write = read * kind->write_share;
  if (capacity == Bytes{}) {
    capacity = std::max(gpus * kind->usual_capacity_per_gpu, capacity_headroom * space_for(need));
  }
}

bool Storage::suits(int gpus) const {
  // The lowest grade in NVIDIA's DGX SuperPOD reference architecture (RA-11333-001 V11, table 6).
  constexpr Bandwidth least_read_per_gpu = 15 * units::gb_s / 256;
  return kind->has_local_drives() || read >= gpus * least_read_per_gpu;
}

Bytes Storage::space_for(const StorageNeed& need) const {
  return data_set.value_or(need.tokens * bytes_per_token * units::byte) + need.checkpoints_kept * need.checkpoint;
}

std::string storage_size_text(Bytes size) {
  return size < units::terabyte ? rounded(size / units::gigabyte) + " GB" : rounded(size / units::terabyte) + " TB";
}

Shelves shelves_of(const Storage& storage, double share) {
  constexpr double most_shelves = 1 << 20;
  const StorageKind& kind = *storage.kind;
  const double filled = share * shelves_filled(storage), count = std::max(1.0, std::ceil(filled - 1e-9));
  if (count > most_shelves) {
    throw InputError("cluster.storage",
                     fmt::format("fills {} shelves, and the limit is {}. Lower its capacity or its speed.",
                                 with_commas(count), with_commas(most_shelves)));
  }
  return {static_cast<int>(count), kind.shelf_rack_units,
          filled / count * std::max(kind.shelf_power, kind.shelf_peak_power)};
}

Bill storage_bill(const Storage& storage, int nodes, double share) {
  const StorageKind& kind = *storage.kind;
  const Bandwidth bandwidth = std::max(storage.read, storage.write);
  const Usd for_capacity = storage.capacity * kind.capacity_price, for_bandwidth = bandwidth * kind.bandwidth_price;
  const double shelves = share * shelves_filled(storage);
  Bill bill{{BillCategory::storage, fmt::format("{}, {}", kind.name, storage_size_text(share * storage.capacity)), 1,
             share * storage.price.value_or(for_capacity + for_bandwidth),
             storage.price ? Provenance{FigureKind::user, "Given by the user"}
                           : kind.provenance(for_capacity > for_bandwidth ? "usd_per_tb" : "usd_per_gb_s"),
             shelves * kind.shelf_power, shelves * std::max(kind.shelf_power, kind.shelf_peak_power)}};
  if (kind.has_local_drives() && !storage.price) {
    bill.push_back({BillCategory::storage, "Local drives of one node", static_cast<double>(nodes), kind.local_price,
                    kind.provenance("local_price_usd")});
  }
  return bill;
}

}  // namespace flopcast::core
