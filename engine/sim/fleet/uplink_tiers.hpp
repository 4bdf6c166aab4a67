#pragma once
#include <span>
#include <vector>
#include "models/demand/job_traffic.hpp"
#include "models/hardware/machine.hpp"

namespace flopcast::core {

// The uplinks of one level of blocks. With rails, a block is all the leaves that its nodes share.
struct UplinkTier {
  std::vector<int> block_of;  // by node
  Bandwidth capacity;         // out of one block
  int cables = 1;             // that make that up
  int choices = 1;            // of those, the ones that a flow may be hashed to

  auto operator<=>(const UplinkTier&) const = default;
};

// What of a fabric can hold up a job that its NICs would not.
struct UplinkTiers {
  std::vector<UplinkTier> tiers;
  int nodes_per_domain = 1;  // of NVLink or its like
  int nics_per_node = 1;
  Bandwidth node_rate;
  int queue_pairs = 0;  // that ECMP hashes for each connection; 0 under adaptive routing

  bool can_bind() const { return !tiers.empty() || nodes_per_domain > 1; }
  auto operator<=>(const UplinkTiers&) const = default;
};

// Throws InputError if the fabric cannot be built.
UplinkTiers uplink_tiers(const Machine& machine);

// What leaves one block while a kind of traffic runs at its own pace.
struct Outflow {
  int block = 0;
  Bandwidth rate;
  double connections = 0;  // between two nodes
};

// `blocks` has the block of each of the job's nodes, in their order.
std::vector<Outflow> outflows_of(const TrafficKind& kind, std::span<const int> blocks);

}  // namespace flopcast::core
