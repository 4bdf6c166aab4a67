#include "engine/study/installation.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <iterator>
#include <unordered_set>

#include "engine/study/report.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

// For a pool with no job of its own: a small model, on enough GPUs to cross the fabric.
constexpr const char* stand_in_model = "llama3-8b";
constexpr int stand_in_domains = 8;
constexpr Bytes memory_to_train_it_whole = 256 * units::gib;

int pool_to_order(const Pools& pools, const std::optional<std::string>& name) {
  const auto found = std::ranges::find_if(
      pools, [&](const Pool* pool) { return name ? normalized(pool->name) == normalized(*name) : !pool->owned(); });
  if (found != pools.end()) return static_cast<int>(found - pools.begin());
  if (!name) return 0;
  std::vector<std::string> known;
  for (const Pool* pool : pools) known.push_back(pool->name);
  throw InputError("--pool",
                   fmt::format("\"{}\" is no pool of this scenario. {}", clipped(*name), suggestion(*name, known)));
}

// With its own host names and spares, so that `check` finds the cables that were ordered, and with no
// faults, which would lower the pass marks.
Document pool_alone(const Resolved& resolved, int index, const InstalledPool& installed) {
  const Scenario& scenario = resolved.scenario;
  const Value merged = resolved.document.merged();
  Document document{.path = resolved.document.path};
  const auto keep = [&](std::initializer_list<const char*> keys) {
    for (const char* key : keys) {
      if (const Value* section = merged.at_path(key)) document.set(key, *section);
    }
  };
  document.set("name", scenario.name);
  document.set("cluster", *merged.at_path(pool_key(index)));
  keep({"catalog", "seed", "cluster.storage", "cluster.facility"});
  for (const char* key : {"age_months", "market_value_usd", "start_month", "end_month", "faults"})
    document.set(std::string("cluster.") + key, {});
  if (index == 0) keep({"reliability"});
  if (index > 0 && installed.pool.host_names.empty())
    document.set("cluster.host_names", installed.labels.prefix() + "node{node}");
  if (index == 0 && scenario.trains()) {
    keep({"model", "training"});
  } else {
    const Pool& pool = installed.pool;
    document.set("model", stand_in_model);
    if (pool.gpus * pool.gpu.memory < memory_to_train_it_whole) document.set("training.method", "lora");
    document.set("training.gpus",
                 std::min(pool.gpus, stand_in_domains * std::max(pool.gpus_per_node, pool.scale_up_domain)));
  }
  if (!scenario.more_pools.empty()) {
    // The storage was sized for all of the pools.
    const Storage& storage = scenario.cluster.storage;
    document.set("cluster.storage.read_gb_s", storage.read / units::gb_s);
    document.set("cluster.storage.write_gb_s", storage.write / units::gb_s);
  }
  return document;
}

Bill order_of(const InstalledPool& installed, const PoolResult& hardware, const PoolRacks& housed) {
  const Floor& floor = installed.floor;
  const Facility& facility = floor.facility;
  Bill order = hardware.servers;
  std::ranges::copy_if(housed.bill, std::back_inserter(order),
                       [](const BillLine& line) { return line.category != BillCategory::facility; });
  std::ranges::move(itemized_networks(floor), std::back_inserter(order));
  // A rack that is sold whole brings its cabinet and its power shelves.
  int cabinets = 0, pdus = 0;
  for (const Rack& rack : floor.racks) {
    if (rack.nodes > 0 && installed.pool.gpu.server.max_per_rack > 0) continue;
    ++cabinets;
    pdus += facility.feeds * facility.circuits_for(rack.peak_power);
  }
  if (cabinets == 0) return order;
  order.push_back({BillCategory::facility, fmt::format("Rack, {}U", facility.rack_units), 1.0 * cabinets});
  order.push_back({BillCategory::facility,
                   fmt::format("PDU, three-phase, {:g} V, {:g} A", facility.feed_voltage / units::volt,
                               facility.breaker / units::ampere),
                   1.0 * pdus});
  return order;
}

void expect_distinct_hosts(const Pools& pools, const InstalledPools& scheduled) {
  std::unordered_set<std::string_view> taken;
  for (const auto& installed : scheduled) {
    for (const std::string& host : installed->hosts(0, installed->floor.nodes())) {
      if (taken.insert(host).second) continue;
      const auto index = static_cast<int>(std::ranges::find(pools, &installed->pool) - pools.begin());
      throw InputError(
          pool_key(index) + ".host_names",
          fmt::format("gives the name {}, which another pool has. Choose another word, or a later first number.",
                      host));
    }
  }
}

}  // namespace

Installation study_installation(const Resolved& resolved, const std::optional<std::string>& pool, Context& context) {
  const Scenario& scenario = resolved.scenario;
  const Pools pools = scenario.pools();
  const int index = pool_to_order(pools, pool);
  const std::vector<PoolResult> hardware = study_pools(scenario, context);
  const SiteResult site = study_site(site_input(scenario, hardware, {}));

  Installation result{
      .hardware = hardware[index], .nccl = nccl_assumptions(*pools[index]), .findings = hardware[index].findings};
  std::ranges::copy(site.findings, std::back_inserter(result.findings));
  if (site.over_feed) result.findings.push_back(*site.over_feed);
  std::vector<int> gpus;
  for (int each = 0; each < count_of(pools); ++each) {
    if (!pools[each]->held_in(pools[index]->start_month)) continue;
    result.scheduled.push_back(installed_pool(scenario, each));
    gpus.push_back(pools[each]->gpus);
    if (each == index) result.ordered = result.scheduled.back();
  }
  expect_distinct_hosts(pools, result.scheduled);
  result.queues = team_queues(scenario.demand.teams, gpus, result.findings);
  result.floor = study_floor_detail(*result.ordered);
  result.order = order_of(*result.ordered, result.hardware, site.pools[index]);
  // NOLINTNEXTLINE(modernize-make-shared): built in place, since a scenario's move is slow to compile
  result.reference.reset(new Resolved(resolve(pool_alone(resolved, index, *result.ordered), *resolved.library)));
  result.acceptance = acceptance_plan(*result.reference, context);
  if (!result.acceptance.training) {
    result.findings.push_back(
        {Severity::warning, "no_reference_step",
         fmt::format(
             "{} cannot be trained on this pool as it is described, so the acceptance tests have no training step. "
             "Give the scenario a job that fits.",
             result.reference->scenario.model->name)});
  }
  return result;
}

}  // namespace flopcast::core
