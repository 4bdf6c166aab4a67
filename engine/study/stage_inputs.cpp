#include "engine/study/stage_inputs.hpp"

#include <fmt/format.h>

#include <numeric>
#include "engine/study/cost/spot_goodput.hpp"
#include "engine/study/cost/term_curve.hpp"
#include "engine/study/fleet/fleet_detail.hpp"
#include "engine/study/fleet/fleet_speed.hpp"
#include "engine/study/fleet/measured_fleet.hpp"
#include "engine/study/run/run_detail.hpp"
#include "engine/study/serving/service_load.hpp"
#include "engine/study/workload.hpp"
#include "models/floor/labels.hpp"

namespace flopcast::core {
namespace {

double rented_serving_speed(const Scenario& scenario, const ServingResult& owned, Machine rented, Context& context) {
  rented.gpus = most_gpus;  // a provider has as many as it takes
  Serving serving = *scenario.serving;
  if (!owned.sized) serving.replicas = owned.deployment.replicas;
  const RelativeSpeed speed =
      relative_speed(ServingWorkload{*scenario.model, serving}, rented, owned.performance(), scenario.seed, context);
  if (speed.ratio > 0 && !speed.misses_targets) return speed.ratio;
  throw InputError("finance.rented_gpu",
                   fmt::format("{} {}. Rent another GPU, or give finance.rented_gpu_speed.", rented.gpu.name,
                               speed.outgrows_it      ? "has too little memory for this layout"
                               : speed.misses_targets ? "cannot hold the service's targets"
                                                      : "cannot serve the requests"));
}

std::optional<ServiceBasis> service_of(const Scenario& scenario, const Workloads& work) {
  if (!work.serves()) return std::nullopt;
  return service_basis(serving_input(scenario), *work.serving, scenario.demand);
}

// Of the scenario's own job or service, or else of the reference job.
double rented_workload_speed(const Resolved& resolved, const Workloads& work, const Machine& rented, Context& context) {
  const Scenario& scenario = resolved.scenario;
  if (!work.training && work.serves()) return rented_serving_speed(scenario, *work.serving, rented, context);
  if (!work.training) return time_factor(fleet_input(resolved, work), rented.gpu, {}, context);
  const RelativeSpeed speed =
      relative_speed(training_input(scenario).work, rented, work.training->performance(), scenario.seed, context);
  if (speed.outgrows_it) {
    throw InputError("finance.rented_gpu",
                     fmt::format("{} has too little memory for this job. Rent another GPU, or give "
                                 "finance.rented_gpu_speed.",
                                 rented.gpu.name));
  }
  return speed.ratio;
}

Seconds in_all(const std::vector<Seconds>& years) { return std::accumulate(years.begin(), years.end(), Seconds{}); }

// GPU time over the horizon: as it is, and as that of the first pool's GPUs that do as much.
struct PoolTotals {
  Seconds owned, capacity, work;
};

PoolTotals totals_of(const FleetResult& fleet) {
  PoolTotals totals;
  for (const PoolUse& pool : fleet.pools) {
    totals.owned += in_all(pool.owned_by_year);
    totals.capacity += pool.speed * in_all(pool.owned_by_year);
    totals.work += pool.speed * in_all(pool.allocated_by_year);
  }
  return totals;
}

// Of the first pool's type, at home and in the cloud.
double mean_gpus_used(const Scenario& scenario, const FleetResult& fleet) {
  const PoolTotals totals = totals_of(fleet);
  return (totals.work + fleet.burst_share * totals.owned) / scenario.finance.horizon;
}

// In a year without the pool, its mean stands, for a workbook whose horizon is moved.
std::vector<double> use_by_year(const PoolUse& pool, double cluster_utilization) {
  std::vector<double> years;
  for (const Seconds owned : pool.owned_by_year) {
    const double utilization = owned > Seconds{} ? pool.allocated_by_year[years.size()] / owned : pool.utilization;
    years.push_back(cluster_utilization > 0 ? utilization / cluster_utilization : 1);
  }
  return years;
}

void add_pools(const Scenario& scenario, const FleetResult& fleet, const SiteResult& site, CostBasis& basis) {
  if (scenario.has_pools()) {
    const PoolTotals totals = totals_of(fleet);
    basis.utilization = totals.work / totals.capacity;
    basis.burst_share *= totals.owned / totals.capacity;
    basis.demand_curve.clear();  // a hybrid owns a share of one pool, for the whole horizon
  }
  const bool varies = !fleet.cloud_use_by_year.empty() || (scenario.has_pools() && (fleet.detail || scenario.serving));
  for (const Pool* pool : scenario.pools()) {
    const PoolUse& use = fleet.pools[basis.pools.size()];
    const SiteLoad& load = site.pools[basis.pools.size()];
    basis.pools.push_back({pool->gpus,
                           {},
                           pool->name,
                           *pool,
                           pool->market_value,
                           pool->gpu.release_year,
                           use.speed,
                           load.busy_it_power,
                           load.idle_it_power,
                           load.peak_power,
                           varies ? use_by_year(use, basis.utilization) : std::vector<double>()});
  }
}

// Where every year is billed alike, the whole span stands for each term.
std::vector<double> curve_of_a_term(const Finance& finance, const FleetResult& fleet) {
  const Seconds term = std::max(finance.reserved_term, units::year);
  if (fleet.measured && fleet.measured->moments.size() > fleet.demand_curve.size())
    return term_curve(fleet.measured->moments, finance.horizon / term);
  if (!fleet.detail || fleet.cloud_use_by_year.empty()) return fleet.demand_curve;
  return term_curve(fleet.detail->demand_history, fleet.detail->span / term);
}

Bill bill_of_pool(const PoolResult& pool, const PoolRacks& housed) {
  Bill bill = pool.servers;
  for (const Bill* part : {&pool.fabric.bill, &housed.bill}) bill.insert(bill.end(), part->begin(), part->end());
  return bill;
}

double rented_gpu_speed(const Resolved& resolved, const Workloads& work, const FleetResult& fleet, Context& context) {
  const std::optional<Machine> rented = rented_machine(resolved.scenario);
  if (!rented) return resolved.scenario.finance.rented_gpu_speed.value_or(1);
  return demand_speed(
      fleet_input(resolved, work), mean_gpus_used(resolved.scenario, fleet), *rented,
      [&] { return rented_workload_speed(resolved, work, *rented, context); }, context);
}

SpotInput spot_input(const Scenario& scenario, const Workloads& work, const FleetResult& fleet) {
  SpotInput input{scenario.cluster, scenario.cluster.storage, scenario.reliability};
  if (const auto& run = work.run)
    input.run = {run->detail->spec.job, work.training->step.time, scenario.training.gpus, run->steady_p50};
  if (fleet.detail) input.gpu_time_by_size = fleet.detail->asked_by_size;
  return input;
}

}  // namespace

// A provider has neither the owner's power cap nor its faults.
std::optional<Machine> rented_machine(const Scenario& scenario) {
  const Finance& finance = scenario.finance;
  const Pool& owned = scenario.cluster;
  const bool capped = owned.power_cap < owned.gpu.tdp;
  if (finance.rented_gpu_speed || (!finance.rented_gpu && !capped && owned.faults.empty())) return std::nullopt;
  Machine rented = owned;
  rented.gpu = finance.rented_gpu.value_or(owned.gpu);
  rented.power_cap = rented.gpu.tdp;
  rented.faults.clear();
  return rented;
}

PoolInput pool_input(const Scenario& scenario, const Pool& pool) {
  const Storage& storage = scenario.cluster.storage;
  const bool first = &pool == &scenario.cluster;
  const Shelves shelves = shelves_of(storage, 1.0 * pool.gpus / most_held(scenario.pools()).gpus);
  PoolInput input{{pool, scenario.cluster.facility, first ? scenario.reliability.spare_nodes.value_or(0) : 0, shelves},
                  !first || !scenario.trains()};
  if (storage.has_own_network(pool.nodes()))
    input.storage_network = {std::max(storage.node_read, storage.node_write), std::max(storage.read, storage.write)};
  return input;
}

std::shared_ptr<const InstalledPool> installed_pool(const Scenario& scenario, int index) {
  const Pools pools = scenario.pools();
  return std::make_shared<const InstalledPool>(pool_input(scenario, *pools[index]), pools, index);
}

FabricInput fabric_input(const Scenario& scenario) {
  return {scenario.cluster, scenario.training.placement, scenario.seed};
}

TrainingInput training_input(const Scenario& scenario) {
  const Cluster& cluster = scenario.cluster;
  const Seconds input_time = input_times(cluster, cluster.storage, scenario.training).longest();
  return {static_cast<const Pool&>(cluster), {*scenario.model, scenario.training, input_time}, scenario.seed};
}

ServingInput serving_input(const Scenario& scenario) {
  ServingInput input{static_cast<const Pool&>(scenario.cluster), {*scenario.model, *scenario.serving}, scenario.seed};
  if (scenario.trains() && scenario.training.gpus < scenario.cluster.gpus) input.machine.gpus -= scenario.training.gpus;
  return input;
}

RunInput run_input(const Scenario& scenario, const TrainingInput& job, const TrainingResult& training) {
  return {
      job, training, scenario.cluster.storage, scenario.reliability, scenario.plan.deadline, scenario.plan.confidence};
}

FleetInput fleet_input(const Resolved& resolved, const Workloads& work) {
  const Scenario& scenario = resolved.scenario;
  FleetInput input{scenario.demand,   scenario.cluster,  scenario.cluster.storage, scenario.reliability,
                   scenario.training, *resolved.library, scenario.finance.horizon, scenario.seed};
  input.pools = scenario.pools();
  input.model = scenario.model ? &*scenario.model : nullptr;
  if (work.finishes()) input.run = run_as_job(scenario.training.gpus, *work.training, *work.run);
  if (const auto service = service_of(scenario, work)) input.service = service_use(*service, scenario.cluster.gpus);
  return input;
}

SiteInput site_input(const Scenario& scenario, const std::vector<PoolResult>& pools, const Workloads& work) {
  SiteInput input{scenario.cluster, {}, scenario.storage_need(), {}, scenario.finance.months()};
  for (std::size_t i = 0; i < pools.size(); ++i) input.pools.push_back({*scenario.pools()[i], pools[i]});
  HostedPool& first = input.pools.front();
  first.spare_nodes = scenario.reliability.spare_nodes.value_or(0);
  if (work.training) first.gpu_power = work.training->performance().gpu_power;
  if (work.serves()) first.gpu_power = std::max(first.gpu_power.value_or(Watts{}), work.serving->outcome.gpu_power);
  if (scenario.demand.measured) {
    for (HostedPool& pool : input.pools) {
      const MeasuredPower power = measured_power(*scenario.demand.measured, pool.machine.gpu, pool.machine.power_cap);
      if (power.busy) pool.gpu_power = power.busy;
      pool.idle_gpu_power = power.idle;
    }
  }
  if (work.finishes()) {
    // GPUs draw their training power for work that is later lost too.
    const RunOutcomes& run = *work.run->detail->outcomes;
    input.run = {work.training->layout.gpus(), run.mean,
                 (run.phases.of(RunPhase::kept) + run.phases.of(RunPhase::lost_work)) / run.mean};
  }
  return input;
}

Bill bill_of(const std::vector<PoolResult>& pools, const SiteResult& site) {
  Bill all;
  for (std::size_t i = 0; i < pools.size(); ++i) {
    if (site.pools[i].bought) std::ranges::move(bill_of_pool(pools[i], site.pools[i]), std::back_inserter(all));
  }
  return all;
}

CostInput cost_input(const Resolved& resolved, const Workloads& work, const FleetResult& fleet,
                     const std::vector<PoolResult>& pools, const SiteResult& site, Context& context,
                     const Resolved* worked_on) {
  const Scenario& scenario = resolved.scenario;
  const char* stated = scenario.demand.utilization ? "The scenario"
                       : scenario.demand.measured  ? "Measured, in demand.usage"
                       : work.serves()             ? "The service's load"
                                                   : "Flopcast's default";
  // These can throw, and GCC 12 would then destroy the aggregate's nested members twice.
  const double spot = spot_goodput(spot_input(scenario, work, fleet)),
               rented = rented_gpu_speed(worked_on != nullptr ? *worked_on : resolved, work, fleet, context);
  const std::optional<ServiceBasis> service = service_of(scenario, work);
  CostBasis basis{

      .utilization = fleet.utilization,
      .burst_share = fleet.burst_share,
      .inference_share = fleet.inference_share,
      .demand_curve = fleet.demand_curve,
      .term_curve = curve_of_a_term(scenario.finance, fleet),
      .cloud_use_by_year = fleet.cloud_use_by_year,
      .utilization_source = {FigureKind::user,
                             fleet.detail && !fleet.demand_curve.empty() ? "Simulated from the scenario's jobs"
                                                                         : stated,
                             ""},

      .peak_power = site.peak_power,
      .pue = site.pue,
      .storage = scenario.cluster.storage.capacity,
      .spot_goodput = spot,
      .rented_gpu_speed = rented,
      .service = service};
  if (work.finishes()) {
    // Nodes that the layout leaves idle are free for other work, so the run does not pay for them.
    const int asked = scenario.training.gpus, per_node = scenario.cluster.gpus_per_node;
    const int held = std::min(asked, ceil_div(work.training->layout.gpus(), per_node) * per_node);
    basis.run = {held, work.run->steady_p50, scenario.training.tokens, work.training->step.mfu * (1.0 * asked / held),
                 work.run->steady_goodput};
  }
  add_pools(scenario, fleet, site, basis);
  CostInput input{scenario.finance, {}, {}, std::move(basis), scenario.seed};
  for (const Pool* pool : scenario.pools()) {
    input.bills.push_back(bill_of_pool(pools[input.gpus.size()], site.pools[input.gpus.size()]));
    input.gpus.push_back(pool->gpu);
  }
  return input;
}

}  // namespace flopcast::core
