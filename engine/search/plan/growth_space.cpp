#include "engine/search/plan/growth_space.hpp"

#include <bit>
#include <set>
#include "engine/study/fleet/fleet_speed.hpp"
#include "engine/study/fleet/measured_fleet.hpp"
#include "models/base/format.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

// Nobody buys GPUs to sell them within a year, so later months are tried only on request.
constexpr int months_between_purchases = 6, fewest_months_held = 12;

std::vector<Value> items_at(const Document& document, std::string_view key) {
  const Value value = given(document, key).value_or(Value::list());
  return value.is(Value::Type::list) ? value.items() : std::vector{value};
}

Document with_pools(Document document, const std::vector<Value>& more) {
  std::vector<Value> pools = items_at(document, "pools");
  pools.insert(pools.end(), more.begin(), more.end());
  if (!pools.empty()) document.set("pools", Value::list(std::move(pools)));
  return document;
}

// Those that the plan lists, or the newest that the site has. One that the site has keeps its price there.
std::vector<Value> gpus_on_offer(const Resolved& resolved, const Document& document) {
  const Pools pools = resolved.scenario.pools();
  const auto as_written = [&](auto pool) {
    return *given(document, pool_key(static_cast<int>(pool - pools.begin())) + ".gpu");
  };
  std::vector<Value> gpus = items_at(document, "plan.gpu_types");
  for (std::size_t i = 0; i < gpus.size(); ++i) {
    const auto same =
        std::ranges::find(pools, resolved.scenario.plan.gpu_types[i].id, [](const Pool* pool) { return pool->gpu.id; });
    if (gpus[i].is(Value::Type::text) && same != pools.end()) gpus[i] = as_written(same);
  }
  if (gpus.empty())
    gpus = {as_written(std::ranges::max_element(pools, {}, [](const Pool* pool) { return pool->gpu.release_year; }))};
  return gpus;
}

// On the kind of fabric that the cluster has, with the NICs of its own server.
Value pool_of(const Value& gpu, const Document& document) {
  Value pool = Value::object({{"gpu", gpu}}), fabric = Value::object();
  for (const std::string key : {"transport", "oversubscription", "routing", "queue_pairs"}) {
    if (const auto value = given(document, "cluster.fabric." + key)) fabric.set(key, *value);
  }
  if (!fabric.members().empty()) pool.set("fabric", fabric);
  return pool;
}

// Measured use leaves the document, and what it gave stays.
void keep_measured_figures(const Scenario& scenario, double mean_gpus, Document& document, Findings& findings) {
  const Finance& finance = scenario.finance;
  if (const std::optional<BilledPrices>& billed = scenario.demand.measured->prices) {
    if (finance.rented_gpu && !given(document, "finance.rented_gpu"))
      document.set("finance.rented_gpu", finance.rented_gpu->id);
    for (const auto& [pricing, key] : {std::pair{Pricing::standard, "finance.on_demand_usd_per_gpu_hour"},
                                       {Pricing::committed, "finance.reserved_usd_per_gpu_hour"},
                                       {Pricing::dynamic, "finance.spot_usd_per_gpu_hour"}}) {
      if ((*billed)[pricing].applied) document.set(key, *billed->price(pricing) * units::hour / units::usd);
    }
  }
  findings.push_back(
      {Severity::note, "steady_demand_assumed",
       fmt::format("The measured use is planned for as a steady {} GPUs, with its growth and without its peaks or its "
                   "power readings. Simulate the plan's pools with demand.usage to see those.",
                   rounded(mean_gpus))});
}

// A utilization says nothing of what other pools would do, so it becomes a steady stream of the same work.
void turn_utilization_into_jobs(const Resolved& resolved, Document& document, Findings& findings, Context& context) {
  constexpr int jobs_in_smallest_pool = 16, days_each = 2;
  const Scenario& scenario = resolved.scenario;
  const std::vector<double> speeds = pool_speeds(fleet_input(resolved, {}), context);
  double work = 0;
  int smallest = most_gpus;
  const Pools pools = scenario.pools();
  for (std::size_t i = 0; i < pools.size(); ++i) {
    if (pools[i]->held_in(0)) work += pools[i]->gpus * speeds[i];
    smallest = std::min(smallest, pools[i]->gpus);
  }
  const Demand& demand = scenario.demand;
  const double busy = demand.measured ? measure_fleet(fleet_input(resolved, {}), context).mean
                                      : demand.utilization.value_or(Demand::assumed_utilization) * work;
  const auto gpus = std::bit_floor(static_cast<unsigned>(std::max(1, smallest / jobs_in_smallest_pool)));
  const double growth = scenario.plan.growth_per_year.value_or(demand.usage_growth);
  const Value jobs = Value::object({{"name", "today's work"},
                                    {"arrivals_per_day", busy / gpus / days_each},
                                    {"arrivals", "regular"},
                                    {"growth_per_year", growth},
                                    {"gpus", gpus},
                                    {"duration_hours", 24 * days_each},
                                    {"distribution", "fixed"},
                                    {"network", Value::object({{"all_reduce_share", 0}, {"all_to_all_share", 0}})}});
  document.set("demand", {});
  document.set("demand.jobs", Value::list({jobs}));
  document.set("plan.growth_per_year", {});
  if (demand.measured) return keep_measured_figures(scenario, busy, document, findings);
  const std::string today = percent(demand.utilization.value_or(Demand::assumed_utilization), 0);
  findings.push_back(
      {Severity::note, "steady_demand_assumed",
       growth == 0 ? fmt::format("The work is taken to stay what keeps today's pools {} busy. Give "
                                 "plan.growth_per_year, or demand.jobs, services or a trace, to plan for more.",
                                 today)
                   : fmt::format("The work is taken to be a steady stream of {}-GPU jobs that any pool can run, and "
                                 "that keep today's pools {} busy. Give demand.jobs or a trace to plan for its peaks.",
                                 with_commas(gpus), today)});
}

void check_growth(const Scenario& scenario, Findings& findings) {
  const Demand& demand = scenario.demand;
  if (scenario.plan.growth_per_year && (demand.simulated() || demand.measured)) {
    throw InputError("plan.growth_per_year",
                     "is for a plain utilization, and jobs, services, traces and measured use each have their own "
                     "growth. Remove it, and give theirs.");
  }
  if (std::ranges::any_of(demand.services, [](const Service& each) { return each.growth_per_year > 0; })) {
    findings.push_back({Severity::note, "service_in_one_pool",
                        "A service runs in one pool, so an addition helps it only by taking all of it. If its traffic "
                        "can be split between pools, give it as several services."});
  }
}

void rent_the_rest(const Scenario& scenario, Document& document) {
  const Demand& demand = scenario.demand;
  if (!scenario.finance.on_demand_price && !scenario.finance.reserved_price) {
    throw InputError("finance.on_demand_usd_per_gpu_hour",
                     "missing, and a plan sets buying against renting the growth. Give it, or finance.rented_gpu.");
  }
  if (!demand.burst_after)
    document.set("demand.burst_after_hours", scenario.plan.max_wait.value_or(demand.target_wait) / units::hour);
  document.set("demand.cluster_sizes", {});
  std::vector<Value> services = items_at(document, "demand.services");
  for (Value& service : services) {
    if (service.find("may_burst") == nullptr) service.set("may_burst", true);
  }
  if (!services.empty()) document.set("demand.services", Value::list(std::move(services)));
  // A design with a dated pool plays a trace over the whole horizon, so all must.
  if (demand.trace && !demand.trace_growth) document.set("demand.trace_growth_per_year", 0);
}

std::vector<int> months_to_try(const Scenario& scenario) {
  const int horizon = scenario.finance.months();
  std::set<int> months(scenario.plan.purchase_months.begin(), scenario.plan.purchase_months.end());
  if (!months.empty() && *months.rbegin() >= horizon) {
    throw InputError("plan.purchase_months",
                     fmt::format("{} is not within the horizon of {} months. Lower it, or raise finance.years.",
                                 *months.rbegin(), horizon));
  }
  for (int month = 0; scenario.plan.purchase_months.empty() && month <= std::max(0, horizon - fewest_months_held);
       month += months_between_purchases)
    months.insert(month);
  return {months.begin(), months.end()};
}

}  // namespace

void Growth::tidy() {
  std::ranges::sort(additions);
  std::vector<Addition> merged;
  for (const Addition& each : additions) {
    if (merged.empty() || merged.back().month != each.month || merged.back().type != each.type) {
      merged.push_back(each);
      continue;
    }
    merged.back().units += each.units;
    merged.back().replaces = std::max(merged.back().replaces, each.replaces);
  }
  additions = std::move(merged);
}

Document GrowthSpace::document_of(const Growth& growth) const {
  std::vector<Value> added;
  std::set<std::string> names;
  for (const Pool* pool : base.scenario.pools()) names.insert(normalized(pool->name));
  for (const Addition& addition : growth.additions) {
    const GpuOnOffer& type = types[addition.type];
    std::string name = fmt::format("{} from month {}", type.gpu.name, addition.month);
    while (!names.insert(normalized(name)).second) name += " too";
    Value& pool = added.emplace_back(overlaid(Value::object({{"name", name}}), type.pool));
    pool.set("gpus", addition.units * type.unit_gpus);
    pool.set("start_month", addition.month);
  }
  Document document = with_pools(base.document, added);
  for (const auto& [pool, month] : growth.sales) document.set(pool_key(pool) + ".end_month", month);
  return document;
}

bool plans_growth(const Scenario& scenario) {
  const bool owns_some = std::ranges::any_of(scenario.pools(), [](const Pool* pool) { return pool->owned(); });
  return owns_some || !scenario.plan.purchase_months.empty() || scenario.plan.growth_per_year ||
         (scenario.has_pools() && scenario.demand.simulated());
}

GrowthSpace growth_space(const Resolved& resolved, Context& context) try {
  const Scenario& scenario = resolved.scenario;
  GrowthSpace space;
  space.months = months_to_try(scenario);
  check_growth(scenario, space.findings);
  Document document = edited(with_pools(self_contained(resolved.document), {}), {{"name", {}}});
  if (!scenario.demand.simulated()) turn_utilization_into_jobs(resolved, document, space.findings, context);
  rent_the_rest(scenario, document);
  // The quote is for the scenario's own purchase.
  if (std::ranges::all_of(scenario.pools(), [](const Pool* pool) { return pool->owned(); }))
    document.set("finance.quote", {});

  std::vector<Value> samples;
  for (const Value& gpu : gpus_on_offer(resolved, document)) {
    space.types.push_back({pool_of(gpu, document)});
    samples.push_back(overlaid(space.types.back().pool, Value::object({{"gpus", 1}})));
  }
  const Resolved with_all = resolve(with_pools(document, samples), *resolved.library);
  const std::vector<double> speeds = pool_speeds(fleet_input(with_all, {}), context);
  for (std::size_t i = 0; i < space.types.size(); ++i) {
    const std::size_t index = scenario.more_pools.size() + i;
    const Pool& sample = with_all.scenario.more_pools[index];
    GpuOnOffer& type = space.types[i];
    type.gpu = sample.gpu;
    type.unit_gpus = std::max(sample.gpus_per_node, sample.scale_up_domain);
    type.fewest_units = ceil_div(scenario.plan.min_gpus, type.unit_gpus);
    type.most_units = (scenario.plan.max_gpus > 0 ? scenario.plan.max_gpus : most_gpus) / type.unit_gpus;
    type.speed = speeds[index + 1];
  }
  // Or a GPU that needs liquid would bring every other pool its PUE for nothing.
  if (!given(document, "cluster.facility.cooling"))
    document.set("cluster.facility.cooling", with_all.scenario.cluster.facility.cooling->id);
  space.base = resolve(document, *resolved.library);
  return space;
} catch (const InputError& error) {
  throw resolved.document.located(error);
}

std::string growth_text(const GrowthSpace& space, const Growth& growth) {
  std::multimap<int, std::string> by_month;
  for (const auto& [pool, month] : growth.sales)
    by_month.emplace(month, fmt::format("sell \"{}\" in month {}", space.base.scenario.pools()[pool]->name, month));
  for (const Addition& addition : growth.additions) {
    const GpuOnOffer& type = space.types[addition.type];
    by_month.emplace(addition.month,
                     fmt::format("buy {} {} {}", with_commas(addition.units * type.unit_gpus), type.gpu.name,
                                 addition.month == 0 ? "now" : fmt::format("in month {}", addition.month)));
  }
  std::vector<std::string> in_order;
  for (const auto& [month, words] : by_month) in_order.push_back(words);
  std::string text = in_order.empty() ? "add nothing more" : joined(in_order);
  text.front() = static_cast<char>(std::toupper(text.front()));
  return text;
}

}  // namespace flopcast::core
