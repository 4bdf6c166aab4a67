#include "engine/study/site/site_study.hpp"

#include <algorithm>
#include <cmath>

#include "engine/study/report.hpp"
#include "engine/study/run/run_detail.hpp"
#include "engine/study/site/site_findings.hpp"
#include "models/scenario/scenario.hpp"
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

void work_out_power(const Cluster& cluster, const Equipment& equipment, SiteResult& site) {
  const Server& server = cluster.gpu.server;
  const double servers = cluster.nodes() * host_share(cluster);
  site.busy.gpus = cluster.gpus * site.gpu_power;
  site.busy.hosts = servers * server.host_busy;
  site.busy_it_power = site.busy.total();
  site.node_power = node_gpus(cluster) * site.gpu_power + (site.busy.hosts + site.busy.nics) / cluster.nodes();
  site.node_peak_power = node_peak_power(cluster);

  PowerUse idle = site.busy;
  idle.gpus = cluster.gpus * std::min(cluster.gpu.idle, site.gpu_power);
  idle.hosts = servers * server.host_idle;
  site.idle_it_power = idle.total();
  site.peak_power = std::max(site.busy_it_power,
                             cluster.gpus * cluster.power_cap + servers * server.host_peak + equipment.peak_power);
}

// Nodes fill racks of their own by power and height. The rest joins them only if it all fits in the last one.
void pack_racks(const Cluster& cluster, const Equipment& equipment, SiteResult& site) {
  const Facility& facility = cluster.facility;
  const int sold_whole = cluster.gpu.server.max_per_rack, height = node_rack_units(cluster);
  const double by_power = std::floor(facility.rack_limit / site.node_peak_power + 1e-9);
  const int by_height = sold_whole > 0 ? sold_whole : facility.rack_units / height;
  site.nodes_per_rack = std::clamp(static_cast<int>(std::min<double>(by_power, by_height)), 1, cluster.nodes());
  site.compute_racks = ceil_div(cluster.nodes(), site.nodes_per_rack);
  site.rack_peak_power = site.nodes_per_rack * site.node_peak_power;

  const auto racks_with = [&](int nodes) {
    return std::ceil(std::max((equipment.peak_power + nodes * site.node_peak_power) / facility.rack_limit,
                              (equipment.rack_units + nodes * height) / facility.rack_units));
  };
  const int in_last_rack = cluster.nodes() - (site.compute_racks - 1) * site.nodes_per_rack;
  site.racks =
      site.compute_racks + (racks_with(in_last_rack) <= 1 ? 0 : static_cast<int>(std::min(racks_with(0), 1e9)));
}

void add_spares(const Cluster& cluster, const Bill& servers, int spares, Bill& bill) {
  if (spares == 0) return;
  for (BillLine line : servers) {
    line.item += " (spare)";
    line.quantity = 1.0 * spares * (line.category == BillCategory::gpu ? node_gpus(cluster) : 1);
    bill.push_back(std::move(line));
  }
}

BillLine cooling_plant(const Cooling& cooling, Watts load) {
  return {BillCategory::facility, cooling.name + " cooling, a kW", load / units::kilowatt,
          cooling.price * units::kilowatt, cooling.provenance("usd_per_kw")};
}

// GPUs draw their training power for work that is later lost too, and idle while the job saves or recovers.
RunFootprint footprint_of(const Scenario& scenario, const Report& report, const SiteResult& site) {
  const RunOutcomes& run = *report.run->detail->outcomes;
  const Facility& facility = scenario.cluster.facility;
  const double training = (run.phases.of(RunPhase::kept) + run.phases.of(RunPhase::lost_work)) / run.mean;
  const double share = static_cast<double>(report.training->layout.gpus()) / scenario.cluster.gpus;
  const Joules it_energy = share * site.it_power_at(training) * run.mean;
  return {it_energy * site.pue, it_energy * site.pue / units::kwh * facility.carbon_kg_per_kwh,
          it_energy / units::kwh * facility.cooling->litres_per_kwh};
}

}  // namespace

bool needs_storage_network(const Scenario& scenario) {
  return scenario.cluster.storage.network == StorageNetwork::own && scenario.cluster.nodes() > 1;
}

SiteResult study_site(const Scenario& scenario, const Report& report) {
  const Cluster& cluster = scenario.cluster;
  SiteResult site;
  site.pue = cluster.facility.pue;
  site.storage_needed = storage_needed(scenario);
  site.bill = storage_bill(cluster.storage, cluster.nodes());
  site.gpu_power = report.training ? report.training->step.gpu_power
                                   : std::min(cluster.power_cap, busy_share_without_model * cluster.gpu.tdp);
  Equipment equipment;
  add_equipment(report.fabric.bill, site.busy, equipment);
  add_equipment(site.bill, site.busy, equipment);
  work_out_power(cluster, equipment, site);
  pack_racks(cluster, equipment, site);

  add_spares(cluster, report.servers, scenario.reliability.spare_nodes.value_or(0), site.bill);
  site.bill.push_back(cooling_plant(*cluster.facility.cooling, site.peak_power));
  if (report.run && report.run->finishes) site.footprint = footprint_of(scenario, report, site);
  site.findings = site_findings(scenario, site);
  return site;
}

}  // namespace flopcast::core
