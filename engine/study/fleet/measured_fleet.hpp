#pragma once
#include <vector>

#include "engine/study/fleet/fleet_study.hpp"
#include "models/demand/measured_usage.hpp"

namespace flopcast::core {

// Measured use, repeated over the horizon. GPUs are counted as the first pool's that do as much.
struct MeasuredFleet {
  std::vector<double> factors;         // for each measured model: the GPUs that do the work of one of them
  std::vector<double> history;         // in each of the curve's intervals, scaled and before any growth
  std::vector<double> ascending;       // the same
  std::vector<double> moments;         // evenly spaced over the horizon, with the growth; within a month, in no order
  std::vector<double> demand_curve;    // of those, busiest first
  std::vector<double> speeds;          // of the pools
  double mean = 0;                     // of the history
  double peak = 0;                     // over the horizon
  double full_share = 0;               // of the time, with nearly all of the measured GPUs in use
  std::vector<Seconds> cloud_by_year;  // GPU time beyond the pools
};

MeasuredFleet measure_fleet(const FleetInput& input, Context& context);

// With this many GPUs in the first pool. Pools fill in their order, and the rest is rented on demand.
FleetResult measured_use(const FleetInput& input, const MeasuredFleet& fleet, int gpus);

// On the pools as they are, with the findings.
FleetResult study_measured_fleet(const FleetInput& input, Context& context);

// Of the GPU-hours used.
double cloud_share_of(const FleetResult& use);
// The values as so many equal stretches, with the same mean.
std::vector<double> stretch_means(const std::vector<double>& values, int stretches);

}  // namespace flopcast::core
