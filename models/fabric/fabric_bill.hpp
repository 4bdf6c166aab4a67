#pragma once
#include <optional>
#include <vector>

#include "models/hardware/machine.hpp"

namespace flopcast::core {

enum class Reach { copper, multimode, single_mode };
constexpr auto names_of(Reach) {
  return names("copper, 3 m", "multimode fibre and optics, 50 m", "single-mode fibre and optics, 500 m");
}

// Cables of tier 0 join nodes to leaves.
Reach reach_of(const Machine& machine, int cable_tier);
std::string tier_name(const FabricSpec& fabric, int tier);
std::string cable_tier_name(const FabricSpec& fabric, int tier);

struct FabricSummary {
  std::vector<int> switches_per_tier, cables_per_tier;  // leaves first; the first cables join nodes to leaves
  Bandwidth bisection;                                  // in one direction
  Bill bill;  // compute NICs, switches and cables, then the storage and management networks
  Usd cost;   // of the compute fabric alone
};

// What a storage network of its own must carry.
struct StorageTraffic {
  Bandwidth node, system;
};

FabricSummary summarize_fabric(const Machine& machine, const std::optional<StorageTraffic>& storage = {});

}  // namespace flopcast::core
