#pragma once
#include <optional>

#include "engine/study/site/pool_study.hpp"
#include "models/base/bill.hpp"
#include "models/base/finding.hpp"
#include "models/hardware/pool.hpp"
#include "models/site/site.hpp"

namespace flopcast::core {

// A pool as the site sees it.
struct HostedPool {
  const Pool& machine;
  const PoolResult& hardware;
  std::optional<Watts> gpu_power;  // the mean of one GPU under its workload, where that is simulated or measured
  int spare_nodes = 0;
  std::optional<Watts> idle_gpu_power;  // where that is measured
};

// A training run that finishes.
struct RunOnSite {
  int gpus = 0;
  Seconds time;
  double training_share = 1;  // of the time; GPUs idle while the job saves or recovers
};

struct SiteInput {
  const Site& site;
  std::vector<HostedPool> pools;
  StorageNeed storage_need;
  std::optional<RunOnSite> run;
  int months = 1;  // of the horizon
};

// Before PUE.
struct PowerUse {
  Watts gpus, hosts, nics, switches, optics, storage;

  Watts total() const { return gpus + hosts + nics + switches + optics + storage; }
};

// What the training run uses, with its share of the network, the storage and the cooling.
struct RunFootprint {
  Joules energy;
  double carbon_kg = 0, water_liters = 0;
};

// Of a pool with its networks and its share of the storage, or of all that are held at once.
struct SiteLoad {
  Watts busy_it_power, idle_it_power;  // before PUE, with all and with none of the GPUs training
  Watts peak_power;                    // IT nameplate, after any cap
  int racks = 0, gpus = 0;
  PowerUse busy;

  Watts it_power_at(double utilization) const { return idle_it_power + utilization * (busy_it_power - idle_it_power); }
};

// One pool's nodes, and the racks that they fill.
struct PoolRacks : SiteLoad {
  Watts gpu_power, node_power, node_peak_power;  // of one; the first two when busy
  int nodes_per_rack = 0, compute_racks = 0;
  Watts rack_peak_power;  // of the fullest
  // Its storage, any spare nodes, and in the facility category the site's cooling plant, which comes with the first
  // pool that is bought and which only an own facility pays for.
  Bill bill;
  bool bought = true;
};

struct SitePeriod : SiteLoad {
  int first_month = 0;
};

// Power, racks and storage. The load is that of the month with the most nameplate power.
struct SiteResult : SiteLoad {
  double pue = 1;
  Bytes storage_needed;  // the data set and the checkpoints kept
  Findings findings;
  std::optional<Finding> over_feed;  // apart from the others, since to a plan the feed is a limit like the budget
  bool cooling_suffices = true;
  std::vector<PoolRacks> pools;
  std::vector<SitePeriod> periods;        // from month 0, and from each in which a pool comes or goes
  std::optional<RunFootprint> footprint;  // of a run that finishes
};

SiteResult study_site(const SiteInput& input);

}  // namespace flopcast::core
