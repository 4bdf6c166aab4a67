#pragma once
#include <optional>

#include "models/base/bill.hpp"
#include "models/base/finding.hpp"

namespace flopcast::core {

struct Scenario;
struct Report;

// Of the whole cluster, before PUE.
struct PowerUse {
  Watts gpus, hosts, nics, switches, optics, storage;

  Watts total() const { return gpus + hosts + nics + switches + optics + storage; }
};

// What the training run uses, with its share of the network, the storage and the cooling.
struct RunFootprint {
  Joules energy;
  double carbon_kg = 0, water_liters = 0;
};

// Power, racks and storage.
struct SiteResult {
  Watts busy_it_power, idle_it_power;  // of the whole cluster, before PUE, with all and with none of its GPUs training
  Watts peak_power;                    // IT nameplate, after any cap
  double pue = 1;
  int racks = 0;
  Bytes storage_needed;  // the data set and the checkpoints kept
  // Storage, any spare nodes, and in the facility category the cooling plant that only an own facility pays for.
  Bill bill;
  Findings findings;

  PowerUse busy;
  Watts gpu_power, node_power, node_peak_power;  // of one; the first two in training
  int nodes_per_rack = 0, compute_racks = 0;
  Watts rack_peak_power;                  // of the fullest compute rack
  std::optional<RunFootprint> footprint;  // of a run that finishes

  Watts it_power_at(double utilization) const { return idle_it_power + utilization * (busy_it_power - idle_it_power); }
};

bool needs_storage_network(const Scenario& scenario);
// Needs the report's servers and fabric, and its training and run if there is a model.
SiteResult study_site(const Scenario& scenario, const Report& report);

}  // namespace flopcast::core
