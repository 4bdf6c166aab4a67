#include "engine/search/plan/plan_space.hpp"

#include <algorithm>
#include <cmath>

#include "models/schema/unit_text.hpp"
#include "models/site/goodput.hpp"

namespace flopcast::core {
namespace {

std::vector<Value> as_list(const Value& value) {
  return value.is(Value::Type::list) ? value.items() : std::vector{value};
}

// One key that the planner may choose, unless the scenario sets it or any of `settled_by`.
struct Dial {
  std::string list_key, key;
  std::vector<std::string> settled_by;
  std::vector<Value> usual;
};

std::vector<Settings> choices(const Document& document, const Dial& dial, bool matters) {
  const auto is_given = [&](const std::string& key) { return given(document, key).has_value(); };
  std::vector<Value> values;
  if (!dial.list_key.empty()) values = as_list(given(document, dial.list_key).value_or(Value::list()));
  if (values.empty() && matters && !is_given(dial.key) && std::ranges::none_of(dial.settled_by, is_given)) {
    values = dial.usual;
  }
  std::vector<Settings> result(std::max<std::size_t>(values.size(), 1));
  for (std::size_t i = 0; i < values.size(); ++i) result[i] = {{dial.key, values[i]}};
  return result;
}

std::vector<Settings> combined(const std::vector<Settings>& outer, const std::vector<Settings>& inner) {
  std::vector<Settings> result;
  for (const Settings& first : outer) {
    for (const Settings& second : inner) {
      Settings& both = result.emplace_back(first);
      both.insert(both.end(), second.begin(), second.end());
    }
  }
  return result;
}

// The thickest first.
std::vector<Settings> wirings_of(const Document& document, bool trains) {
  const Dial thinning{"plan.oversubscription_ratios", "cluster.fabric.oversubscription", {}, {1, 2, 4}};
  std::vector<Settings> ratios = choices(document, thinning, trains);
  std::ranges::stable_sort(ratios, {}, [](const Settings& each) {
    if (each.empty()) return 0.0;
    const Value& ratio = each.front().value;
    return ratio.is(Value::Type::text) ? read_quantity(ratio.text(), {}) : ratio.number();
  });
  return combined(ratios, choices(document, {"", "cluster.fabric.rail_optimized", {}, {true, false}}, trains));
}

// Those that the GPU lacks are passed over, unless it has none of them.
std::vector<Settings> precisions_of(const Scenario& sample) {
  std::vector<Settings> supported;
  for (const Precision precision : sample.plan.precisions) {
    if (sample.cluster.gpu.peak(precision) > FlopRate{})
      supported.push_back({{"training.precision", name_of(precision)}});
  }
  if (!sample.trains() || sample.plan.precisions.empty()) return {{}};
  return supported.empty() ? std::vector<Settings>{{{"training.precision", name_of(sample.plan.precisions.front())}}}
                           : supported;
}

// Without a training step nothing would tell a fast fabric from a slow one, and the cheapest would always win.
std::vector<FabricChoice> fabrics_of(const Document& document, const Scenario& sample) {
  const Dial transport{"plan.transports",
                       "cluster.fabric.transport",
                       {"cluster.fabric.switch", "cluster.fabric.link"},
                       {"infiniband", "roce"}};
  std::vector<FabricChoice> fabrics;
  for (const Settings& family : combined(precisions_of(sample), choices(document, transport, sample.trains()))) {
    const int fastest = count_of(fabrics);
    for (const Settings& settings : combined({family}, wirings_of(document, sample.trains())))
      fabrics.push_back({settings, fastest});
  }
  return fabrics;
}

std::vector<Settings> storages_of(const Document& document, bool trains) {
  return choices(document,
                 {"plan.storage_kinds",
                  "cluster.storage.kind",
                  {"cluster.storage.read_gb_s", "cluster.storage.write_gb_s", "cluster.storage.price_usd"},
                  {"lustre", "local-nvme", "nfs", "object"}},
                 trains);
}

// Cooling changes no time, and its costs go with the kW. So one size shows which kinds another beats outright.
std::vector<Settings> coolings_of(const Document& document, const Library& library, Context& context) {
  const std::vector<Settings> all = choices(document,
                                            {"plan.cooling_kinds",
                                             "cluster.facility.cooling",
                                             {"cluster.facility.pue"},
                                             {"air", "rear-door", "direct-liquid"}},
                                            true);
  std::vector<std::pair<Settings, Metrics>> able;
  for (const Settings& cooling : all) {
    const Candidate sample = priced(resolve(edited(document, cooling), library), context);
    if (sample.design->report.site.cooling_suffices) {
      able.emplace_back(cooling, sample.metrics);
    }
  }
  std::ranges::stable_sort(able, {}, [](const auto& each) { return each.second[Metric::cost]; });
  std::vector<Settings> kept;
  Metrics least;
  for (const auto& [cooling, metrics] : able) {
    if (metrics[Metric::capex] < least[Metric::capex]) kept.push_back(cooling);
    least[Metric::capex] = std::min(least[Metric::capex], metrics[Metric::capex]);
  }
  return kept.empty() ? std::vector<Settings>{all.back()} : kept;
}

// Beside other demand or a service, a job that was given part of the cluster keeps that size.
bool job_keeps_its_size(const Scenario& scenario) {
  return (scenario.demand.simulated() || (scenario.serving && scenario.trains())) &&
         scenario.training.gpus < scenario.cluster.gpus;
}

// Without what belongs to a cluster of one size.
Document sizeless(const Resolved& resolved) {
  Document document =
      edited(self_contained(resolved.document), {{"name", {}}, {"cluster.faults", {}}, {"finance.quote", {}}});
  if (!resolved.scenario.trains() || job_keeps_its_size(resolved.scenario)) return document;
  return edited(document, {{"training.gpus", {}}, {"training.layout.dp", {}}});
}

// Settings that only repeat the scenario's own GPU's figures do not carry over to another.
Document on_another_gpu(const Document& original, const Cluster& cluster, const Value& gpu) {
  Document document = comparable_with(original, edited(original, {{"cluster.gpu", gpu}}));

  if (cluster.gpus_per_node == cluster.gpu.server.gpus) document.set("cluster.gpus_per_node", {});
  if (cluster.scale_up_domain == cluster.gpu.server.scale_up_domain) document.set("cluster.scale_up_domain", {});
  if (cluster.power_cap == cluster.gpu.tdp) document.set("cluster.power_cap_w", {});
  return document;
}

void bound_sizes(const Scenario& sample, bool fixed_job, PlanSpace& space) {
  const Cluster& cluster = sample.cluster;
  const Training& training = sample.training;
  space.gpus_per_node = cluster.gpus_per_node;
  const int unit = space.gpus_per_unit = std::max(cluster.gpus_per_node, cluster.scale_up_domain);
  double fewest_gpus = sample.plan.min_gpus;
  if (const auto& model = sample.model; sample.trains()) {
    const double to_hold = model->parameters() * training.unsharded_state() / cluster.gpu.memory;
    fewest_gpus = std::max(fewest_gpus, fixed_job ? training.gpus : to_hold);
    FlopRate peak = cluster.gpu.peak(training.precision);
    for (const Precision precision : sample.plan.precisions) peak = std::max(peak, cluster.gpu.peak(precision));
    if (!fixed_job) space.time_at_size_one = training.tokens * training.flops_per_token(*model) / (unit * peak);
  }
  space.least_size = static_cast<int>(std::ceil(std::min<double>(fewest_gpus, most_gpus) / unit));
  space.most_size = (sample.plan.max_gpus > 0 ? sample.plan.max_gpus : most_gpus) / unit;
}

// Nodes beyond those that the service needs would only cost more.
void bound_by_service(const Scenario& sample, int training_gpus, Context& context, PlanSpace& space) {
  const ServiceNeeds needs = needs_of_service(serving_input(sample), context);
  const Serving& serving = *sample.serving;
  space.least_size = std::max(space.least_size, ceil_div(needs.gpus + training_gpus, space.gpus_per_unit));
  const bool settled = service_decides_size(sample) || serving.replicas || serving.offered_rate();
  if (!sample.only_serves() || !settled) return;
  thin_idle_fabric(needs, space.document);
  if (goal_of(sample).wants_small()) space.most_size = std::min(space.most_size, space.least_size);
}

void note_divisibility(const Resolved& resolved, PlanSpace& space) {
  const Scenario& sample = resolved.scenario;
  const Training& training = sample.training;
  const LayoutRequest& layout = training.layout;
  if (!sample.trains() || !layout.tp || !layout.pp) return;
  space.gpus_step = std::int64_t{*layout.tp} * *layout.pp * layout.cp.value_or(1);
  if (!given(resolved.document, "training.global_batch")) return;
  space.most_ways = std::int64_t{training.global_batch} * (layout.cp ? 1 : training.seq_len);
}

PlanSpace space_for(const Resolved& resolved, const std::string& gpu_name, const Document& document, Context& context) {
  const Scenario& scenario = resolved.scenario;
  PlanSpace space{.gpu_name = gpu_name, .document = document};
  try {
    const bool trains = scenario.trains();
    const Resolved sample = resolve(document, *resolved.library);
    bound_sizes(sample.scenario, job_keeps_its_size(scenario), space);
    if (scenario.serving)
      bound_by_service(sample.scenario, trains && job_keeps_its_size(scenario) ? scenario.training.gpus : 0, context,
                       space);
    if (!job_keeps_its_size(scenario)) note_divisibility(sample, space);
    space.sites = combined(storages_of(document, trains), coolings_of(document, *resolved.library, context));
    space.fabrics = fabrics_of(document, sample.scenario);
    space.job_grows = trains && !job_keeps_its_size(scenario);
    space.batch_grows = !given(document, "training.global_batch");
    space.picks_storage = storages_of(document, trains).size() > 1 && !given(document, "plan.storage_kinds");
    space.scatters = trains && !given(document, "training.placement");
    if (space.job_grows && !scenario.reliability.spare_nodes) space.spares = sample.scenario.reliability;
  } catch (const InputError& error) {
    space.refusal = reason_for(error);
  }
  return space;
}

}  // namespace

int PlanSpace::spare_nodes(int size) const {
  return spares ? paying_spares({*spares, size * (gpus_per_unit / gpus_per_node)}) : 0;
}

int PlanSpace::job_gpus_within(int room) const {
  std::int64_t replicas = room / gpus_step;
  while (replicas > 0 && most_ways % replicas != 0) --replicas;
  return static_cast<int>(replicas * gpus_step);
}

// A rack is bought whole, so its spares are nodes that the job leaves.
int PlanSpace::job_gpus(int size) const {
  const int gpus = size * gpus_per_unit;
  if (in_racks()) return job_gpus_within(gpus - spare_nodes(size) * gpus_per_node);
  return gpus % gpus_step == 0 && most_ways % (gpus / gpus_step) == 0 ? gpus : 0;
}

Settings PlanSpace::order_of(int size) const {
  Settings order{{"cluster.gpus", size * gpus_per_unit}};
  if (in_racks() && job_grows && job_gpus(size) > 0) order.push_back({"training.gpus", job_gpus(size)});
  if (spares) order.push_back({"reliability.spare_nodes", in_racks() ? 0 : spare_nodes(size)});
  return order;
}

Candidate priced(Resolved resolved, Context& context) {
  resolved.scenario.model.reset();
  resolved.scenario.serving.reset();
  resolved.scenario.size_is_open = false;
  resolved.scenario.demand = {};
  return candidate_of(simulate_design(std::move(resolved), {Depth::figures}, context));
}

std::vector<PlanSpace> plan_spaces(const Resolved& resolved, Context& context) {
  const Document document = sizeless(resolved);
  const Scenario& scenario = resolved.scenario;
  const Cluster& cluster = scenario.cluster;
  const std::vector<Gpu>& gpus = scenario.plan.gpu_types;
  if (gpus.empty()) return {space_for(resolved, cluster.gpu.name, document, context)};

  const std::vector<Value> written = as_list(*given(document, "plan.gpu_types"));
  std::vector<PlanSpace> spaces;
  for (std::size_t i = 0; i < gpus.size(); ++i) {
    // The cluster's own GPU keeps the price and figures that the scenario gives it.
    const bool own = written[i].is(Value::Type::text) && gpus[i].id == cluster.gpu.id;
    spaces.push_back(
        space_for(resolved, gpus[i].name, own ? document : on_another_gpu(document, cluster, written[i]), context));
  }
  return spaces;
}

}  // namespace flopcast::core
