#include "models/scenario/scenario.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <utility>

#include <set>
#include "models/base/format.hpp"
#include "models/base/spelling.hpp"
#include "models/base/version.hpp"
#include "models/scenario/usage_defaults.hpp"
#include "models/schema/declare.hpp"

namespace flopcast::core {

namespace {

// Its GPU's id, with a number after it where that is taken.
void name_pool(Pool& pool, std::set<std::string>& taken) {
  const std::string stem = pool.gpu.id.empty() ? "pool" : pool.gpu.id;
  for (int number = 1; pool.name.empty(); ++number) {
    const std::string name = number == 1 ? stem : fmt::format("{} ({})", stem, number);
    if (taken.insert(normalized(name)).second) pool.name = name;
  }
}

// False if they are refused.
bool finish_pools(Scenario& scenario, Reading& reading) {
  bool sound = true;
  const auto refuse = [&](const std::string& key, std::string message) {
    reading.refuse(key, std::move(message));
    sound = false;
  };
  const Pools pools = scenario.pools();
  if (count_of(pools) > most_pools) {
    refuse("pools", fmt::format("has {} items. Give at most {}.", pools.size() - 1, most_pools - 1));
    return false;
  }
  std::set<std::string> names;
  for (int i = 0; i < count_of(pools); ++i) {
    const Pool& pool = *pools[i];
    if (pool.gpus == 0) refuse(pool_key(i) + ".gpus", "missing, and it is required. How many GPUs.");
    if (!pool.name.empty() && !names.insert(normalized(pool.name)).second)
      refuse(pool_key(i) + ".name", fmt::format("\"{}\" names two pools. Rename one.", clipped(pool.name)));
    if (pool.start_month >= scenario.finance.months()) {
      refuse(pool_key(i) + ".start_month",
             fmt::format("{} is not within the horizon of {} months. Lower it, or raise finance.years.",
                         pool.start_month, scenario.finance.months()));
    }
  }
  if (const int gpus = most_held(pools).gpus; gpus > most_gpus) {
    refuse("pools", fmt::format("hold {} GPUs at once, and the limit is {}. Lower their gpus.", with_commas(gpus),
                                with_commas(most_gpus)));
  }
  name_pool(scenario.cluster, names);
  for (Pool& pool : scenario.more_pools) name_pool(pool, names);
  return sound;
}

}  // namespace

Cluster::Cluster() = default;
Cluster::Cluster(const Cluster&) = default;
Cluster::Cluster(Cluster&&) noexcept = default;
Cluster& Cluster::operator=(const Cluster&) = default;
Cluster& Cluster::operator=(Cluster&&) noexcept = default;
Cluster::~Cluster() = default;

const Record& Cluster::record() {
  static const Record record =
      Declare<Cluster>()
          .fields_of<Pool>()
          .field("faults", &Cluster::faults, "Parts that are slow, lossy or dead.")
          .field("storage", &Cluster::storage, "Where data and checkpoints live.", {.shorthand = "kind"})
          .field("facility", &Cluster::facility, "Racks, cooling and the site's feed.", {.shorthand = "cooling"});
  return record;
}

Scenario::Scenario() = default;
Scenario::Scenario(const Scenario&) = default;
Scenario::Scenario(Scenario&&) noexcept = default;
Scenario& Scenario::operator=(const Scenario&) = default;
Scenario& Scenario::operator=(Scenario&&) noexcept = default;
Scenario::~Scenario() = default;

const Record& Scenario::record() {
  static const Record record =
      Declare<Scenario>()
          .field("version", &Scenario::version, "The format's version.", {.min = 1, .max = scenario_format_version})
          .field("name", &Scenario::name, "The title of reports.")
          .field("extends", &Scenario::extends, "A scenario file that this one changes.")
          .field("catalog", &Scenario::catalog_files, "Files of your own parts, or of constants from calibrate.")
          .field("seed", &Scenario::seed, "Seeds every random draw.", {.max = 9e15})
          .field("cluster", &Scenario::cluster, "The hardware: the first pool of GPUs, and the site.",
                 {.required = true})
          .field("pools", &Scenario::more_pools,
                 "More pools on the same site, each with its own GPU, fabric and dates.")
          .field("model", &Scenario::model,
                 "The model to train or serve: a catalog id, a Hugging Face config or a shape.", {.primary = true})
          .field("training", &Scenario::training, "How it is trained.")
          .field("serving", &Scenario::serving,
                 "How it is served. With no training section beside it, nothing is trained.")
          .field("reliability", &Scenario::reliability, "Failures and checkpoints.")
          .field("demand", &Scenario::demand, "The work that the cluster does over its life.",
                 {.shorthand = "utilization"})
          .field("finance", &Scenario::finance, "Prices and accounting.")
          .field("plan", &Scenario::plan, "Limits for the planner.");
  return record;
}

Pools Scenario::pools() const {
  Pools all = {&cluster};
  for (const Pool& pool : more_pools) all.push_back(&pool);
  return all;
}

std::string Scenario::description() const {
  std::vector<std::string> parts;
  for (const Pool* pool : pools()) parts.push_back(fmt::format("{} {}", with_commas(pool->gpus), pool->gpu.name));
  return (model ? model->name + " on " : "") + joined(parts, " + ");
}

void Scenario::finish(Reading& reading) {
  size_is_open = cluster.gpus == 0;
  if (size_is_open) cluster.gpus = cluster.gpus_per_node;
  if (size_is_open && !only_serves()) {
    return reading.refuse(
        "cluster.gpus",
        serving ? "missing, and only a service with no other work beside it decides that. Say how many GPUs."
                : "missing, and it is required. How many GPUs.");
  }
  if (!serving && (demand.daily_swing || demand.weekend)) {
    reading.refuse(demand.daily_swing ? "demand.daily_swing" : "demand.weekend",
                   "shapes the load of `serving`, and there is none. Move it into a class of jobs or a service.");
  }
  if (!finish_pools(*this, reading)) return;
  if (name.empty()) name = description();
  training.fit_to(cluster, trains() ? &*model : nullptr, reading);
  if (serving && !model) reading.refuse("model", "missing, and serving needs one. Give a catalog id or a shape.");
  const GpusAndNodes most = most_held(pools());
  cluster.storage.fit_to(most.gpus, most.nodes, storage_need(), reading);
  cluster.facility.fit_to(pools(), reading);
  demand.fit_to(pools(), finance.horizon, reading);
  take_measured_usage(*this, reading);
  finance.fit_to(cluster.gpu, training.precision, reading);
  if (serving && model) finance.fit_to_served(*model, reading);
}

StorageNeed Scenario::storage_need() const {
  if (!trains()) return {.checkpoints_kept = reliability.checkpoints_kept};
  return {training.tokens, reliability.checkpoint_size(training.trained_parameters(*model)),
          reliability.checkpoints_kept};
}

}  // namespace flopcast::core
