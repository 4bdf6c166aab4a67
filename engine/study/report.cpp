#include "engine/study/report.hpp"

#include <algorithm>

#include "engine/sim/core/parallel.hpp"
#include "engine/study/fabric/fabric_study.hpp"
#include "engine/study/run/run_detail.hpp"
#include "engine/study/site/floor_detail.hpp"

namespace flopcast::core {
namespace {

Findings findings_by_stage(const Report& report, const std::optional<Finding>& over_feed) {
  Findings all;
  const auto add = [&all](const Findings& some) { all.insert(all.end(), some.begin(), some.end()); };
  for (const PoolResult& pool : report.pools) add(pool.findings);
  if (report.training) add(report.training->findings);
  if (report.run) add(report.run->findings);
  if (report.serving) add(report.serving->findings);
  add(report.site.findings);
  if (over_feed) all.push_back(*over_feed);
  add(report.fleet.findings);
  add(report.cost.findings);
  return all;
}

void say_of_pool(const Pool& pool, const std::string& key, Finding& finding) {
  constexpr std::string_view first = "cluster.";
  std::string& text = finding.message;
  for (std::size_t at = 0; (at = text.find(first, at)) != text.npos; at += key.size())
    text.replace(at, first.size() - 1, key);
  text.insert(0, pool.name + ": ");
  for (ScenarioEdit& remedy : finding.remedies) {
    for (auto& setting : remedy.settings) {
      if (setting.first.starts_with(first)) setting.first.replace(0, first.size() - 1, key);
    }
  }
}

Trained train(const Scenario& scenario, const Options& options, Context& context) {
  if (!scenario.trains()) return {};
  TrainingInput job = training_input(scenario);
  if (options.scattered) job.work.training.placement = Placement::random;
  // The costs will want the job on the rented GPU, and the context keeps that. Where hashing is most of the work, the
  // second had better wait for the first's routes.
  constexpr double many_queue_pairs = 1 << 19;
  const FabricSpec& fabric = job.machine.fabric;
  const bool waits =
      fabric.routing == Routing::ecmp && 1.0 * job.work.training.gpus * fabric.queue_pairs > many_queue_pairs;
  const std::optional<Machine> rented = options.scattered || waits ? std::nullopt : rented_machine(scenario);
  TrainingResult training;
  for_each_index(rented ? 2 : 1, [&](int machine) {
    if (machine == 0) training = study_training(job, options, context);
    if (machine == 1) study_training({*rented, job.work, job.seed}, {Depth::figures}, context);
  });
  RunResult run = study_run(run_input(scenario, job, training), options, context);
  return {std::move(training), std::move(run)};
}

struct Ownership {
  SiteResult site;
  CostResult cost;
};

// Housing the pools and paying for them, once their work is known.
Ownership own(const Resolved& resolved, const std::vector<PoolResult>& pools, const Workloads& work,
              const FleetResult& fleet, const Options& options, Context& context, const Resolved* worked_on = nullptr) {
  SiteResult site = study_site(site_input(resolved.scenario, pools, work));
  CostResult cost = study_cost(cost_input(resolved, work, fleet, pools, site, context, worked_on), options, context);
  return {std::move(site), std::move(cost)};
}

// Faults belong to one size of cluster, so they are left out of all. What was contracted or quoted scales with it.
Resolved resized(const Resolved& resolved, int gpus) {
  const Scenario& scenario = resolved.scenario;
  const Finance& finance = scenario.finance;
  Document document{.own = resolved.document.merged(), .path = resolved.document.path};
  document.set("cluster.gpus", gpus);
  if (scenario.training_given || !scenario.serving)
    document.set("training.gpus", std::min(gpus, scenario.training.gpus));
  document.set("cluster.faults", {});
  if (finance.quote) document.set("finance.quote_gpus", finance.quote_gpus.value_or(scenario.cluster.gpus));
  if (finance.contracted_power)
    document.set("finance.contracted_kw", *finance.contracted_power / units::kilowatt * gpus / scenario.cluster.gpus);
  return resolve(document, *resolved.library);
}

// The step and the run stay as they are: the job keeps its GPUs.
SizePrice price_at(const Resolved& resolved, int gpus, const Workloads& work, const FleetResult& use,
                   Context& context) {
  const Resolved other = resized(resolved, gpus);
  const auto [site, cost] =
      own(other, study_pools(other.scenario, context), work, use, {Depth::figures}, context, &resolved);
  return {!site.over_feed, cost.present_cost_of_owning, cost.owned_gpu_rate};
}

}  // namespace

std::vector<PoolResult> study_pools(const Scenario& scenario, Context& context) {
  std::vector<PoolResult> pools;
  for (const Pool* pool : scenario.pools()) {
    const std::string key = pool_key(count_of(pools));
    try {
      pools.push_back(study_pool(pool_input(scenario, *pool), context));
    } catch (const InputError& error) {
      throw error.moved("cluster", key);
    }
    if (scenario.more_pools.empty()) continue;
    for (Finding& finding : pools.back().findings) say_of_pool(*pool, key, finding);
    for (Finding& finding : pools.back().caveats) say_of_pool(*pool, key, finding);
  }
  return pools;
}

Report::Report() = default;
Report::Report(const Report&) = default;
Report::Report(Report&&) noexcept = default;
Report& Report::operator=(const Report&) = default;
Report& Report::operator=(Report&&) noexcept = default;
Report::~Report() = default;

Findings Report::findings() const {
  Findings all = findings_by_stage(*this, site.over_feed);
  std::ranges::stable_sort(all, std::greater{}, &Finding::severity);
  return all;
}

std::vector<Usd> Report::run_costs(std::uint64_t seed) const {
  const std::vector<double> prices = error_factors(price_errors(bill(), cost.estimated_share), seed);
  std::vector<Usd> costs(prices.size());
  for (std::size_t draw = 0; draw < costs.size(); ++draw)
    costs[draw] = *cost.run_owned * prices[draw] * (run->detail->times[draw] / run->p50);
  return costs;
}

Findings Report::warnings() const {
  Findings kept = findings();
  std::erase_if(kept, [](const Finding& finding) { return finding.severity != Severity::warning; });
  if (run && run->unpriced_spares) kept.push_back(*run->unpriced_spares);
  for (const PoolResult& pool : pools) kept.insert(kept.end(), pool.caveats.begin(), pool.caveats.end());
  // These are told of a design that a search made, and an edit would change the scenario that it started from.
  for (Finding& finding : kept) finding.remedies.clear();
  return kept;
}

bool Report::works_given_power() const { return workable(findings_by_stage(*this, std::nullopt)); }

void thin_idle_fabric(const ServiceNeeds& needs, Document& document) {
  if (!needs.uses_fabric && document.merged().at_path("cluster.fabric") == nullptr)
    document.set("cluster.fabric.nics_per_node", 1);
}

Resolved sized_to_service(Resolved resolved, Context& context) {
  if (!resolved.scenario.size_is_open) return resolved;
  try {
    const ServiceNeeds needs = needs_of_service(serving_input(resolved.scenario), context);
    resolved.document.set("cluster.gpus", needs.gpus);
    thin_idle_fabric(needs, resolved.document);
  } catch (const InputError& error) {
    throw resolved.document.located(error);
  }
  return resolve(resolved.document, *resolved.library);
}

Report simulate(const Resolved& resolved, const Options& options, Context& context) try {
  const Scenario& scenario = resolved.scenario;
  const ShownCurrency shown(scenario.finance.currency);
  Report report;
  report.pools = study_pools(scenario, context);
  static_cast<Trained&>(report) = train(scenario, options, context);
  if (scenario.serving) report.serving = study_serving(serving_input(scenario), options, context);
  const FleetInput demand = fleet_input(resolved, report);
  report.fleet = study_fleet(demand, options, context);
  Ownership owned = own(resolved, report.pools, report, report.fleet, options, context);
  report.site = std::move(owned.site);
  report.cost = std::move(owned.cost);

  const auto price = [&](int gpus, const FleetResult& use) { return price_at(resolved, gpus, report, use, context); };
  if (report.fleet.measured && options.depth != Depth::figures) {
    report.sizing = study_measured_sizing(demand, *report.fleet.measured, price);
  } else if (report.fleet.detail && options.depth != Depth::figures) {
    report.sizing = study_sizing({demand, *report.fleet.detail, report.cost.present_cost_of_owning, price}, context);
  }
  if (options.depth == Depth::charts) {
    const auto work = report.training ? std::optional(report.training->performance()) : std::nullopt;
    const auto installed = installed_pool(scenario, 0);
    report.fabric_detail = std::make_shared<FabricDetail>(
        study_fabric_detail(fabric_input(scenario), work, installed->hosts(0, scenario.cluster.nodes()), context));
    report.floor_detail = std::make_shared<FloorDetail>(study_floor_detail(*installed));
  }
  return report;
} catch (const InputError& error) {
  throw resolved.document.located(error);
}

}  // namespace flopcast::core
