#pragma once
#include "engine/search/design.hpp"

namespace flopcast::core {

// A simulated design's work as a fluid, which tells in a millisecond about what other pools would cost. Pools of
// capacity C serve D / (1 + (D / C)^k)^(1/k) of a week's demand D, and k is set to give the design's own rent.
class FluidDemand {
 public:
  // Its jobs must have been simulated over the horizon.
  explicit FluidDemand(SharedDesign simulated);

  // The present cost of doing that work with the pools of a design that was only priced.
  Usd cost_on(const Design& priced, Context& context) const;

 private:
  std::vector<double> speeds_on(const Design& design) const;
  FleetResult fleet_on(const Design& design, double sharpness) const;

  SharedDesign simulated_;
  std::vector<double> demand_;  // in the first pool's GPUs, over equal stretches of the horizon
  double sharpness_ = 0;        // k
};

}  // namespace flopcast::core
