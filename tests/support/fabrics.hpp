#pragma once
#include <string>

#include "models/base/random.hpp"
#include "models/floor/fabric_bill.hpp"

namespace flopcast::core {

// The JSON of a cluster on switches so small that its upper tiers bind, perhaps with a fault.
std::string random_small_cluster(RandomStream& random, int gpus);

struct Cluster;
// With one shelf of storage, and a network for it only if its traffic is given.
FabricSummary fabric_of(const Cluster& cluster, const std::optional<StorageTraffic>& storage = {});

}  // namespace flopcast::core
