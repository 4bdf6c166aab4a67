#include "engine/present/report/fleet_data.hpp"

#include "engine/present/report/fleet_usage.hpp"
#include "engine/present/report/modelled_work_views.hpp"
#include "engine/study/fleet/fleet_detail.hpp"
#include "engine/study/fleet/measured_fleet.hpp"
#include "engine/study/report.hpp"
#include "models/scenario/scenario.hpp"

namespace flopcast::core {
namespace {

using namespace units;

template <class T>
T by_cause(const std::array<T, interruption_count>& values, Interruption cause) {
  return values[index_of(cause)];
}

Value waits_data(const Waits& waits) {
  if (waits.jobs == 0) return {};
  return Value::object({{"mean", waits.mean / second},
                        {"p50", waits.p50 / second},
                        {"p95", waits.p95 / second},
                        {"max", waits.longest / second}});
}

Value band_data(const SizeWaits& band) {
  return Value::object({{"min_gpus", band.least_gpus},
                        {"max_gpus", band.most_gpus},
                        {"jobs", band.waits.jobs},
                        {"wait_s", waits_data(band.waits)}});
}

Value teams_data(const FleetDetail& fleet, const FleetSizing& sizing) {
  Value teams = Value::list();
  for (std::size_t i = 0; i < fleet.teams.size(); ++i) {
    const TeamUse& team = fleet.teams[i];
    teams.push(Value::object({{"name", team.name},
                              {"jobs", team.waits.jobs},
                              {"gpu_hours", team.used / hour},
                              {"share", team.share},
                              {"present_cost_usd", sizing.team_costs.empty() ? Value() : sizing.team_costs[i] / usd},
                              {"wait_s", waits_data(team.waits)}}));
  }
  return teams;
}

Value size_data(const SizePoint& size) {
  return Value::object({{"gpus", size.gpus},
                        {"utilization", size.utilization},
                        {"wait_s", waits_data(size.waits)},
                        {"jobs_too_large", size.too_large},
                        {"jobs_left_waiting", size.left_waiting},
                        {"cloud_share", size.cloud_share},
                        {"within_site_power", size.site_carries_it},
                        {"present_cost_usd", size.present_cost ? *size.present_cost / usd : Value()},
                        {"usd_per_gpu_hour", size.gpu_rate ? *size.gpu_rate * hour / usd : Value()}});
}

Value skipped_data(const SkippedRows& rows) {
  return Value::object({{"reason", rows.reason}, {"rows", rows.count}, {"first_line", rows.first_line}});
}

Value window_data(const JobTrace& trace) { return Value::object({{"start", trace.start}, {"end", trace.end}}); }

Value chain_data(const FleetDetail& fleet) {
  Value chain = Value::object();
  for (const ChainLink& link : chain_links(fleet)) chain.set(link.key, link.gpu_time / hour);
  return chain;
}

Value simulated_data(const Scenario& scenario, const FleetDetail& fleet, const FleetSizing& sizing) {
  const Demand& demand = scenario.demand;
  return Value::object({{"utilization", fleet.utilization()},
                        {"jobs", fleet.jobs.submitted},
                        {"gpu_hours", fleet.asked / hour},
                        {"wait_s", waits_data(fleet.waits)},
                        {"demand", demand.trace ? "trace" : "jobs"},
                        {"span_days", fleet.span / day},
                        {"jobs_finished", fleet.jobs.finished},
                        {"jobs_burst", fleet.jobs.burst},
                        {"jobs_too_large", fleet.jobs.too_large},
                        {"jobs_not_run", fleet.jobs.too_large + fleet.jobs.waiting},
                        {"jobs_unfinished", fleet.jobs.running + fleet.jobs.waiting},
                        {"service_gpu_hours", fleet.services / hour},
                        {"cloud_gpu_hours", fleet.cloud / hour},
                        {"node_failures", fleet.node_failures},
                        {"preemptions", by_cause(fleet.interruptions, Interruption::preemption)},
                        {"scattered_share", fleet.scattered_share},
                        {"network_slowdown", fleet.network_slowdown},
                        {"network_gpu_hours", fleet.network_loss() / hour},
                        {"duration_factor", fleet.time_factor},
                        {"chain_gpu_hours", chain_data(fleet)},
                        {"useful_flops", fleet.useful ? fleet.useful->flops / flop : Value()},
                        {"by_size", Value::list_of(fleet.waits_by_size, band_data)},
                        {"services", services_data(fleet.modelled, scenario.pools())},
                        {"job_classes", job_classes_data(fleet.modelled, scenario.pools())},
                        {"teams", teams_data(fleet, sizing)},
                        {"cluster_sizes", Value::list_of(sizing.sizes, size_data)},
                        {"knee_gpus", sizing.knee_gpus},
                        {"trace_window", demand.trace ? window_data(*demand.trace) : Value()},
                        {"skipped_rows", demand.trace ? Value::list_of(demand.trace->skipped, skipped_data) : Value()},
                        {"allocated_gpus_over_time", Value::list_of(fleet.history.allocated)},
                        {"demand_curve_gpus", Value::list_of(fleet.demand_curve)}});
}

}  // namespace

std::vector<ChainLink> chain_links(const FleetDetail& fleet) {
  const HoursChain& chain = fleet.chain;
  std::vector<ChainLink> links = {
      {"owned", "Owned", chain.owned},
      {"under_repair", "under repair", chain.failed, true},
      {"in_maintenance", "in maintenance", chain.maintenance, true},
      {"available", "Available", chain.available},
      {"idle_no_demand", "idle, with no demand", chain.unwanted, true},
      {"idle_while_jobs_wait", "idle while jobs wait", chain.stranded, true},
      {"allocated", "Allocated", chain.allocated},
      {"lost_to_failures", "redone after failures", by_cause(chain.redone, Interruption::failure), true},
      {"lost_to_preemption", "redone after preemption", by_cause(chain.redone, Interruption::preemption), true},
      {"lost_to_maintenance", "restarts after maintenance", by_cause(chain.redone, Interruption::maintenance), true},
      {"lost_to_fabric", "lost to the fabric, even packed and alone", chain.network[index_of(NetworkLoss::fabric)],
       true},
      {"lost_to_scattering", "lost to scattered placement", chain.network[index_of(NetworkLoss::scattering)], true},
      {"lost_to_contention", "lost to other jobs' traffic", chain.network[index_of(NetworkLoss::contention)], true},
      {"lost_within_runs", "checkpoints and failures within runs", chain.run_overhead, true},
      {"productive", "Productive", chain.productive}};
  if (fleet.useful) {
    links.push_back({"below_peak", "running below peak FLOP/s", chain.productive - fleet.useful->at_peak, true});
    links.push_back({"useful", "Useful, at peak FLOP/s", fleet.useful->at_peak});
  }
  return links;
}

Value fleet_data(const Scenario& scenario, const Report& report) {
  if (report.fleet.detail) return simulated_data(scenario, *report.fleet.detail, report.sizing);
  Seconds used;
  for (const PoolUse& pool : report.fleet.pools)
    used = std::accumulate(pool.allocated_by_year.begin(), pool.allocated_by_year.end(), used);
  Value data = Value::object({{"utilization", report.fleet.utilization},
                              {"jobs", {}},
                              {"gpu_hours", used / hour},
                              {"wait_s", {}},
                              {"demand", scenario.demand.utilization ? "utilization" : "assumed"}});
  if (!report.fleet.measured) return data;
  const std::vector<Seconds>& cloud = report.fleet.measured->cloud_by_year;
  data.set("demand", "usage");
  data.set("cloud_gpu_hours", std::accumulate(cloud.begin(), cloud.end(), Seconds{}) / hour);
  data.set("usage", measured_usage_data(scenario, *report.fleet.measured));
  data.set("cluster_sizes", Value::list_of(report.sizing.sizes, size_data));
  data.set("demand_curve_gpus", Value::list_of(report.fleet.demand_curve));
  return data;
}

}  // namespace flopcast::core
