#include "engine/search/compare/comparison.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <atomic>
#include <numeric>

#include "engine/search/compare/chances.hpp"
#include "engine/search/compare/comparison_findings.hpp"
#include "engine/search/compare/comparison_labels.hpp"
#include "engine/search/compare/verdict.hpp"
#include "engine/sim/core/parallel.hpp"
#include "models/schema/field.hpp"

namespace flopcast::core {
namespace {

// A shorthand is listed as the key that it stands for, and a part's base as the part.
void add_keys(const Value& value, const std::string& key, std::vector<std::string>& keys) {
  if (value.is(Value::Type::object)) {
    const std::string prefix = key.empty() ? key : key + ".";
    for (const auto& [name, below] : value.members()) add_keys(below, name == "base" ? key : prefix + name, keys);
    return;
  }
  const Field* field = Scenario::record().at_path(key);
  const bool is_short = field != nullptr && !field->rules.shorthand.empty();
  const std::string full = is_short ? fmt::format("{}.{}", key, field->rules.shorthand) : key;
  if (key != "name" && key != "version" && std::ranges::count(keys, full) == 0) keys.push_back(full);
}

Value leaf_at(const Document& document, const std::string& key) {
  const Value value = given(document, key).value_or(Value());
  return value.is(Value::Type::object) ? given(document, key + ".base").value_or("custom") : value;
}

std::vector<Difference> differences_of(const std::vector<NamedDesign>& inputs) {
  std::vector<std::string> keys;
  for (const NamedDesign& named : inputs) add_keys(named.document.merged(), "", keys);
  std::vector<Difference> differences;
  for (const std::string& key : keys) {
    Difference row{key};
    for (const NamedDesign& named : inputs) row.values.push_back(leaf_at(named.document, key));
    if (std::ranges::count(row.values, row.values.front()) < std::ssize(row.values)) differences.push_back(row);
  }
  return differences;
}

CostMetric metric_of(const std::vector<Compared>& designs) {
  const auto all = [&](auto test) {
    return std::ranges::all_of(designs, [&](const Compared& each) { return test(each.design->scenario); });
  };
  if (all([](const Scenario& scenario) { return scenario.trains(); })) return CostMetric::token;
  if (all([](const Scenario& scenario) { return scenario.serving.has_value(); })) return CostMetric::served_token;
  const auto has_work = [](const Scenario& scenario) {
    return scenario.demand.simulated() || scenario.demand.measured;
  };
  return all(has_work) ? CostMetric::jobs : CostMetric::reference_job;
}

std::optional<Usd> unit_cost(const Design& design, CostMetric metric) {
  if (!design.problem().empty()) return std::nullopt;
  if (metric == CostMetric::token) return design.cost_per_token();
  if (metric == CostMetric::served_token)
    return design.meets_targets() ? std::optional(*design.report.cost.million_served_tokens / 1e6) : std::nullopt;
  if (metric == CostMetric::jobs)
    return design.keeps_up() ? std::optional(design.report.cost.present_cost_of_owning) : std::nullopt;
  return design.report.cost.owned_gpu_rate * design.report.cost.gpus / design.reference_rate();
}

void rank(Comparison& comparison) {
  std::vector<int> order(comparison.designs.size());
  std::iota(order.begin(), order.end(), 0);
  const auto cost = [&](int i) { return comparison.designs[i].unit_cost; };
  std::erase_if(order, [&](int i) { return !cost(i); });
  std::ranges::stable_sort(order, {}, [&](int i) { return *cost(i); });
  if (order.empty()) return;
  comparison.cheapest = order[0];
  std::vector<const Compared*> ranked(order.size());
  std::ranges::transform(order, ranked.begin(), [&](int i) { return &comparison.designs[i]; });
  const std::vector<double> chances = chances_cheapest(ranked);
  for (std::size_t i = 0; i < order.size(); ++i) comparison.designs[order[i]].chance_cheapest = chances[i];
  comparison.best_evidence = best_evidence(ranked, chances);
  if (order.size() < 2) return;
  comparison.verdict =
      judge(comparison.designs[std::min(order[0], order[1])], comparison.designs[std::max(order[0], order[1])]);
}

// The RoCE design that is most like InfiniBand design `i`, among those that differ from it only in their fabric.
std::optional<int> roce_twin(const Comparison& comparison, int i) {
  const auto runs_on = [&](int index, RdmaOver medium) {
    const Compared& each = comparison.designs[index];
    return each.unit_cost > Usd{} && each.design->scenario.cluster.fabric.transport.rdma == medium;
  };
  std::optional<int> twin;
  std::size_t fewest = comparison.differences.size() + 1;
  for (int j = 0; runs_on(i, RdmaOver::infiniband) && j < count_of(comparison.designs); ++j) {
    std::size_t apart = 0;
    bool only_fabric = true;
    for (const auto& [key, values] : comparison.differences) {
      if (values[i] == values[j]) continue;
      ++apart;
      only_fabric = only_fabric && key.starts_with("cluster.fabric");
    }
    if (!runs_on(j, RdmaOver::ethernet) || !only_fabric || apart >= fewest) continue;
    twin = j;
    fewest = apart;
  }
  return twin;
}

std::vector<FabricComparison> fabric_comparisons_of(const Comparison& comparison, Context& context) {
  std::vector<std::pair<int, int>> pairs;
  for (int i = 0; i < count_of(comparison.designs); ++i) {
    if (const auto twin = roce_twin(comparison, i)) pairs.emplace_back(i, *twin);
  }
  std::vector<FabricComparison> fabric_comparisons(pairs.size());
  for_each_index(count_of(pairs), [&](int i) {
    fabric_comparisons[i] =
        compare_fabrics(comparison.designs[pairs[i].first], comparison.designs[pairs[i].second], context);
  });
  return fabric_comparisons;
}

}  // namespace

std::vector<NamedDesign> named_designs(const std::vector<Document>& documents, const Grid& grid) {
  std::vector<NamedDesign> inputs;
  for (const Document& document : documents) {
    for (int point = 0; point < grid.size(); ++point) inputs.push_back({edited(document, grid.at(point))});
  }
  return inputs;
}

Comparison compare(const std::vector<NamedDesign>& inputs, const Library& library, const Options& options,
                   Context& context) {
  const int count = count_of(inputs);
  if (count < 2 || count > most_compared) {
    throw InputError("",
                     fmt::format("compare takes 2 to {} designs, and was given {}. {}", most_compared, count,
                                 count < 2 ? "Name another scenario, or add --vary KEY=A,B." : "Use sweep for more."));
  }
  Comparison comparison{.designs = std::vector<Compared>(inputs.size()), .differences = differences_of(inputs)};
  // One size for all would suit only one of them. Sizes that differ are what is being compared.
  comparison.resized = given(inputs.front().document, "cluster.gpus") &&
                       std::ranges::count(comparison.differences, "cluster.gpus", &Difference::key) == 0;
  for (const NamedDesign& named : inputs) {
    // Bad input is refused here, at once.
    if (!service_decides_size(resolve(named.document, library).scenario)) comparison.resized = false;
  }
  std::atomic<int> done = 0;
  for_each_index(count, [&](int i) {
    Document document = comparable_with(inputs.front().document, inputs[i].document);
    if (comparison.resized) document = with_size_open(resolve(document, library));
    comparison.designs[i] = {inputs[i].label, simulate_design(document, library, options, context)};
    context.progress("Comparing", 1.0 * ++done / count);
  });
  fill_labels(comparison);
  comparison.metric = metric_of(comparison.designs);
  for (Compared& each : comparison.designs) {
    if (comparison.metric == CostMetric::reference_job) each.design = with_reference(each.design, context);
    each.unit_cost = unit_cost(*each.design, comparison.metric);
    if (each.unit_cost) each.errors = cost_errors(*each.design, comparison.metric);
  }
  rank(comparison);
  if (comparison.metric == CostMetric::token)
    comparison.fabric_comparisons = fabric_comparisons_of(comparison, context);
  comparison.findings = comparison_findings(comparison);
  return comparison;
}

}  // namespace flopcast::core
