#pragma once
#include <vector>

#include "models/base/units.hpp"
#include "models/schema/value.hpp"

namespace flopcast::core {

struct FleetDetail;
struct Report;
struct Scenario;

// A stage of the chain from owned to useful GPU time, or a loss between two.
struct ChainLink {
  const char* key;
  const char* label;
  Seconds gpu_time;
  bool is_loss = false;
};
std::vector<ChainLink> chain_links(const FleetDetail& fleet);

// The result's `fleet` section.
Value fleet_data(const Scenario& scenario, const Report& report);

}  // namespace flopcast::core
