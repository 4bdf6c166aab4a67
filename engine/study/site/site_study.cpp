#include "engine/study/site/site_study.hpp"

#include <algorithm>
#include <cmath>

#include <set>
#include "engine/study/site/site_findings.hpp"
#include "models/site/node.hpp"

namespace flopcast::core {
namespace {

// Of its limit, for a GPU whose work is not described. Measured nodes under heavy jobs imply about this.
constexpr double busy_share_without_model = 0.9;

double servers_of(const Machine& machine) { return machine.nodes() * host_share(machine); }

Watts& power_of(PowerUse& use, BillCategory category) {
  if (category == BillCategory::nic) return use.nics;
  if (category == BillCategory::optics) return use.optics;
  return category == BillCategory::storage ? use.storage : use.switches;
}

// Gives the rating of everything but the nodes.
Watts add_equipment(const Bill& bill, PowerUse& use) {
  Watts peak_power;
  for (const BillLine& line : bill) {
    power_of(use, line.category) += line.quantity * line.unit_power;
    peak_power += line.quantity * line.unit_peak_power;
  }
  return peak_power;
}

PoolRacks rack_pool(const HostedPool& pool) {
  const Machine& machine = pool.machine;
  const Server& server = machine.gpu.server;
  PoolRacks racks;
  racks.gpu_power = pool.gpu_power.value_or(std::min(machine.power_cap, busy_share_without_model * machine.gpu.tdp));
  Watts nics;
  for (const BillLine& line : pool.hardware.fabric.bill) {
    if (line.category == BillCategory::nic) nics += line.quantity * line.unit_power;
  }
  racks.node_power =
      node_gpus(machine) * racks.gpu_power + (servers_of(machine) * server.host_busy + nics) / machine.nodes();
  racks.node_peak_power = node_peak_power(machine);
  const FloorFigures& floor = pool.hardware.floor;
  racks.racks = floor.racks;
  racks.nodes_per_rack = floor.nodes_per_rack;
  racks.compute_racks = floor.compute_racks;
  racks.rack_peak_power = racks.nodes_per_rack * racks.node_peak_power;
  return racks;
}

void add_up_power(const HostedPool& hosted, Watts equipment_peak, PoolRacks& pool) {
  const Machine& machine = hosted.machine;
  const Server& server = machine.gpu.server;
  const double servers = servers_of(machine);
  PowerUse idle = pool.busy;
  pool.busy.gpus = machine.gpus * pool.gpu_power;
  pool.busy.hosts = servers * server.host_busy;
  idle.gpus = machine.gpus * std::min(hosted.idle_gpu_power.value_or(machine.gpu.idle), pool.gpu_power);
  idle.hosts = servers * server.host_idle;
  pool.busy_it_power = pool.busy.total();
  pool.idle_it_power = idle.total();
  const Watts nameplate = machine.gpus * machine.power_cap + servers * server.host_peak;
  pool.peak_power = std::max(pool.busy_it_power, nameplate + equipment_peak);
}

void add_spares(const HostedPool& pool, Bill& bill) {
  if (pool.spare_nodes == 0) return;
  for (BillLine line : pool.hardware.servers) {
    line.item += " (spare)";
    line.quantity = 1.0 * pool.spare_nodes * (line.category == BillCategory::gpu ? node_gpus(pool.machine) : 1);
    bill.push_back(std::move(line));
  }
}

BillLine cooling_plant(const Cooling& cooling, Watts load) {
  return {BillCategory::facility, cooling.name + " cooling, a kW", load / units::kilowatt,
          cooling.price * units::kilowatt, cooling.provenance("usd_per_kw")};
}

RunFootprint run_footprint(const RunOnSite& run, const SiteLoad& pool, const Facility& facility) {
  const Joules it_energy = 1.0 * run.gpus / pool.gpus * pool.it_power_at(run.training_share) * run.time;
  return {it_energy * facility.pue, it_energy * facility.pue / units::kwh * facility.carbon_kg_per_kwh,
          it_energy / units::kwh * facility.cooling->litres_per_kwh};
}

// The storage is sized for `most_gpus_held`, and each pool brings its share.
PoolRacks house(const HostedPool& hosted, const Site& site, int most_gpus_held) {
  const Pool& machine = hosted.machine;
  PoolRacks pool = rack_pool(hosted);
  pool.gpus = machine.gpus;
  pool.bought = !machine.owned();
  pool.bill = storage_bill(site.storage, machine.nodes(), 1.0 * machine.gpus / most_gpus_held);
  const Watts networks = add_equipment(hosted.hardware.fabric.bill, pool.busy);
  add_up_power(hosted, networks + add_equipment(pool.bill, pool.busy), pool);
  add_spares(hosted, pool.bill);
  return pool;
}

void add_load(const SiteLoad& more, SiteLoad& load) {
  load.busy_it_power += more.busy_it_power;
  load.idle_it_power += more.idle_it_power;
  load.peak_power += more.peak_power;
  load.racks += more.racks;
  load.gpus += more.gpus;
  for (const auto part :
       {&PowerUse::gpus, &PowerUse::hosts, &PowerUse::nics, &PowerUse::switches, &PowerUse::optics, &PowerUse::storage})
    load.busy.*part += more.busy.*part;
}

std::vector<SitePeriod> periods_of(const SiteInput& input, const std::vector<PoolRacks>& pools) {
  std::set<int> changes = {0};
  for (const HostedPool& pool : input.pools) {
    changes.insert(pool.machine.start_month);
    if (pool.machine.end_month < input.months) changes.insert(pool.machine.end_month.value_or(0));
  }
  std::vector<SitePeriod> periods;
  for (const int month : changes) {
    SitePeriod& period = periods.emplace_back(SitePeriod{{}, month});
    for (std::size_t i = 0; i < pools.size(); ++i) {
      if (input.pools[i].machine.held_in(month)) add_load(pools[i], period);
    }
  }
  return periods;
}

}  // namespace

SiteResult study_site(const SiteInput& input) {
  const auto& [storage, facility] = input.site;
  SiteResult site{{}, facility.pue, storage.space_for(input.storage_need)};
  Pools pools;
  for (const HostedPool& pool : input.pools) pools.push_back(&pool.machine);
  const int most_gpus_held = most_held(pools).gpus;
  for (const HostedPool& pool : input.pools) site.pools.push_back(house(pool, input.site, most_gpus_held));
  site.periods = periods_of(input, site.pools);
  static_cast<SiteLoad&>(site) = std::ranges::max(site.periods, {}, &SitePeriod::peak_power);
  const auto first_bought = std::ranges::find_if(site.pools, &PoolRacks::bought);
  (first_bought == site.pools.end() ? site.pools.front() : *first_bought)
      .bill.push_back(cooling_plant(*facility.cooling, site.peak_power));
  if (input.run) site.footprint = run_footprint(*input.run, site.pools.front(), facility);
  assess_site(input, site);
  return site;
}

}  // namespace flopcast::core
