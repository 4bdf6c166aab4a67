#pragma once
#include <string>
#include <vector>
#include "models/hardware/holding_period.hpp"
#include "models/hardware/machine.hpp"

namespace flopcast::core {

inline constexpr int most_pools = 64;

// GPUs of one type on one fabric, bought and sold together. No job spans two pools.
struct Pool : Machine, HoldingPeriod {
  std::string name;
  std::string host_names;           // a HostPattern
  std::optional<Usd> market_value;  // today, of one that is already owned

  static const Record& record();
  void finish(Reading& reading);
};

using Pools = std::vector<const Pool*>;

// Where a scenario describes it: "cluster", or "pools.0" for the second.
std::string pool_key(int index);

struct GpusAndNodes {
  int gpus = 0, nodes = 0;
};

// In the month that has the most GPUs.
GpusAndNodes most_held(const Pools& pools);

}  // namespace flopcast::core
