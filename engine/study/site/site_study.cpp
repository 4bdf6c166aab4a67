#include "engine/study/site/site_study.hpp"

#include <algorithm>
#include <cmath>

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
  PoolRacks racks{pool.gpu_power.value_or(std::min(machine.power_cap, busy_share_without_model * machine.gpu.tdp))};
  Watts nics;
  for (const BillLine& line : pool.hardware.fabric.bill) {
    if (line.category == BillCategory::nic) nics += line.quantity * line.unit_power;
  }
  racks.node_power =
      node_gpus(machine) * racks.gpu_power + (servers_of(machine) * server.host_busy + nics) / machine.nodes();
  racks.node_peak_power = node_peak_power(machine);
  const double by_power = std::floor(facility.rack_limit / racks.node_peak_power + 1e-9);
  const int by_height = server.max_per_rack > 0 ? server.max_per_rack : facility.rack_units / node_rack_units(machine);
  racks.nodes_per_rack = std::clamp(static_cast<int>(std::min<double>(by_power, by_height)), 1, machine.nodes());
  racks.compute_racks = ceil_div(machine.nodes(), racks.nodes_per_rack);
  racks.rack_peak_power = racks.nodes_per_rack * racks.node_peak_power;
  return racks;
}

void add_up_power(const SiteInput& input, const Equipment& equipment, SiteResult& site) {
  PowerUse idle = site.busy;
  Watts nameplate;
  for (std::size_t i = 0; i < input.pools.size(); ++i) {
    const Machine& machine = input.pools[i].machine;
    const Server& server = machine.gpu.server;
    const double servers = servers_of(machine);
    site.busy.gpus += machine.gpus * site.pools[i].gpu_power;
    site.busy.hosts += servers * server.host_busy;
    idle.gpus += machine.gpus * std::min(machine.gpu.idle, site.pools[i].gpu_power);
    idle.hosts += servers * server.host_idle;
    nameplate += machine.gpus * machine.power_cap + servers * server.host_peak;
  }
  site.busy_it_power = site.busy.total();
  site.idle_it_power = idle.total();
  site.peak_power = std::max(site.busy_it_power, nameplate + equipment.peak_power);
}

// The equipment joins the nodes only if it all fits in the last compute rack.
int equipment_racks(const Machine& last, const PoolRacks& racks, const Facility& facility, const Equipment& equipment) {
  const auto racks_with = [&](int nodes) {
    return std::ceil(std::max((equipment.peak_power + nodes * racks.node_peak_power) / facility.rack_limit,
                              (equipment.rack_units + nodes * node_rack_units(last)) / facility.rack_units));
  };
  const int in_last_rack = last.nodes() - (racks.compute_racks - 1) * racks.nodes_per_rack;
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

RunFootprint run_footprint(const RunOnSite& run, int gpus, const Facility& facility, const SiteResult& site) {
  const Joules it_energy = 1.0 * run.gpus / gpus * site.it_power_at(run.training_share) * run.time;
  return {it_energy * site.pue, it_energy * site.pue / units::kwh * facility.carbon_kg_per_kwh,
          it_energy / units::kwh * facility.cooling->litres_per_kwh};
}

}  // namespace

SiteResult study_site(const SiteInput& input) {
  const auto& [storage, facility] = input.site;
  SiteResult site{.pue = facility.pue, .storage_needed = storage.space_for(input.storage_need)};
  Equipment equipment;
  int nodes = 0, gpus = 0;
  for (const HostedPool& pool : input.pools) {
    nodes += pool.machine.nodes();
    gpus += pool.machine.gpus;
    add_equipment(pool.hardware.fabric.bill, site.busy, equipment);
    site.racks += site.pools.emplace_back(rack_pool(pool, facility)).compute_racks;
  }
  site.bill = storage_bill(storage, nodes);
  add_equipment(site.bill, site.busy, equipment);
  add_up_power(input, equipment, site);
  site.racks += equipment_racks(input.pools.back().machine, site.pools.back(), facility, equipment);

  for (const HostedPool& pool : input.pools) add_spares(pool, site.bill);
  site.bill.push_back(cooling_plant(*facility.cooling, site.peak_power));
  if (input.run) site.footprint = run_footprint(*input.run, gpus, facility, site);
  assess_site(input, site);
  return site;
}

}  // namespace flopcast::core
