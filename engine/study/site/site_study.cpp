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

// Everything but the nodes: the networks and the storage.
struct Equipment {
  Watts peak_power;
  double rack_units = 0;
};

double servers_of(const Machine& machine) { return machine.nodes() * host_share(machine); }

Watts& power_of(PowerUse& use, BillCategory category) {
  if (category == BillCategory::nic) return use.nics;
  if (category == BillCategory::optics) return use.optics;
  return category == BillCategory::storage ? use.storage : use.switches;
}

void add_equipment(const Bill& bill, PowerUse& use, Equipment& equipment) {
  for (const BillLine& line : bill) {
    power_of(use, line.category) += line.quantity * line.unit_power;
    if (line.category == BillCategory::nic) continue;  // in the node's rating
    equipment.peak_power += line.quantity * line.unit_peak_power;
    equipment.rack_units += line.quantity * line.unit_rack_units;
  }
}

// Nodes fill racks of their own, by power and by height.
PoolRacks rack_pool(const HostedPool& pool, const Facility& facility) {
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
  const double by_power = std::floor(facility.rack_limit / racks.node_peak_power + 1e-9);
  const int by_height = server.max_per_rack > 0 ? server.max_per_rack : facility.rack_units / node_rack_units(machine);
  const int racked = machine.nodes() + pool.spare_nodes;
  racks.nodes_per_rack = std::clamp(static_cast<int>(std::min<double>(by_power, by_height)), 1, racked);
  racks.compute_racks = ceil_div(racked, racks.nodes_per_rack);
  racks.rack_peak_power = racks.nodes_per_rack * racks.node_peak_power;
  return racks;
}

void add_up_power(const Machine& machine, const Equipment& equipment, PoolRacks& pool) {
  const Server& server = machine.gpu.server;
  const double servers = servers_of(machine);
  PowerUse idle = pool.busy;
  pool.busy.gpus = machine.gpus * pool.gpu_power;
  pool.busy.hosts = servers * server.host_busy;
  idle.gpus = machine.gpus * std::min(machine.gpu.idle, pool.gpu_power);
  idle.hosts = servers * server.host_idle;
  pool.busy_it_power = pool.busy.total();
  pool.idle_it_power = idle.total();
  const Watts nameplate = machine.gpus * machine.power_cap + servers * server.host_peak;
  pool.peak_power = std::max(pool.busy_it_power, nameplate + equipment.peak_power);
}

// The equipment joins the nodes only if it all fits in the last compute rack.
int equipment_racks(const HostedPool& pool, const PoolRacks& racks, const Facility& facility,
                    const Equipment& equipment) {
  const auto racks_with = [&](int nodes) {
    return std::ceil(std::max((equipment.peak_power + nodes * racks.node_peak_power) / facility.rack_limit,
                              (equipment.rack_units + nodes * node_rack_units(pool.machine)) / facility.rack_units));
  };
  const int in_last_rack = pool.machine.nodes() + pool.spare_nodes - (racks.compute_racks - 1) * racks.nodes_per_rack;
  return racks_with(in_last_rack) <= 1 ? 0 : static_cast<int>(std::min(racks_with(0), 1e9));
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
  PoolRacks pool = rack_pool(hosted, site.facility);
  pool.gpus = machine.gpus;
  pool.bought = !machine.owned();
  pool.bill = storage_bill(site.storage, machine.nodes(), 1.0 * machine.gpus / most_gpus_held);
  Equipment equipment;
  add_equipment(hosted.hardware.fabric.bill, pool.busy, equipment);
  add_equipment(pool.bill, pool.busy, equipment);
  add_up_power(machine, equipment, pool);
  pool.racks = pool.compute_racks + equipment_racks(hosted, pool, site.facility, equipment);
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
