#pragma once
#include <optional>

#include "models/base/bill.hpp"
#include "models/schema/part.hpp"

namespace flopcast::core {

// A family of storage systems, which is bought in any size.
struct StorageKind : Part {
  static constexpr std::string_view catalog_kind = "storage";
  Bandwidth node_read, node_write;
  Bandwidth buffered_node;  // the most that a node moves through host memory
  bool gpudirect = false;
  Seconds latency;
  int reads_in_flight = 1;
  Bandwidth usual_read_per_gpu;
  Bandwidth most_read;  // zero where it scales out
  double write_share = 0.5;
  Bytes usual_capacity_per_gpu;
  Bandwidth local_read, local_write;  // of drives in each node; zero without them
  Usd local_price;
  UsdPerByte capacity_price;
  UsdPerBandwidth bandwidth_price;
  Bytes shelf_capacity;
  Bandwidth shelf_bandwidth;
  Watts shelf_power, shelf_peak_power;
  int shelf_rack_units = 2;

  bool has_local_drives() const { return local_write > Bandwidth{}; }
  static const Record& record();
  auto operator<=>(const StorageKind&) const = default;
};

enum class StorageNetwork { own, shared };
constexpr auto names_of(StorageNetwork) { return names("own", "shared"); }

// What a training run keeps in storage. Without a run, nothing.
struct StorageNeed {
  double tokens = 0;
  Bytes checkpoint;
  int checkpoints_kept = 0;
};

// `fit_to` sizes whatever was left open to the cluster and the job.
struct Storage {
  std::optional<StorageKind> kind;
  Bandwidth read, write;  // of the whole system
  Bandwidth node_read, node_write;
  std::optional<Seconds> latency;
  Bytes capacity;
  std::optional<Usd> price;
  std::optional<bool> gpudirect;
  StorageNetwork network = StorageNetwork::own;
  double bytes_per_token = 4;
  std::optional<Bytes> data_set;
  double host_tokens_per_second = 2e7;

  static const Record& record();
  // For the data set and the checkpoints kept.
  Bytes space_for(const StorageNeed& need) const;
  bool has_own_network(int nodes) const { return network == StorageNetwork::own && nodes > 1; }
  // Whether it feeds so many GPUs as well as a vendor would quote.
  bool suits(int gpus) const;

  void fit_to(int gpus, int nodes, const StorageNeed& need, Reading& reading);
  auto operator<=>(const Storage&) const = default;
};

// The enclosures of a pool's share of the storage.
struct Shelves {
  int count = 0, rack_units = 0;
  Watts peak_power;  // of one
};
// Throws an InputError for more than can be laid out.
Shelves shelves_of(const Storage& storage, double share);

// "2.29 TB": storage is sold in decimal units.
std::string storage_size_text(Bytes size);
// For a pool of so many nodes, which brings `share` of the shared system.
Bill storage_bill(const Storage& storage, int nodes, double share);

}  // namespace flopcast::core
