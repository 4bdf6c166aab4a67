#include "engine/search/compare/comparison_labels.hpp"

#include <fmt/core.h>
#include <set>

#include <algorithm>
#include "models/base/format.hpp"
#include "models/base/spelling.hpp"
#include "models/schema/field.hpp"

namespace flopcast::core {
namespace {

std::string setting_label(const std::string& key, const Value& value, const Scenario& scenario) {
  const Cluster& cluster = scenario.cluster;
  if (key == "cluster.gpu" && value.is(Value::Type::text)) return cluster.gpu.name;
  if (key == "cluster.gpus") return with_commas(cluster.gpus) + " GPUs";
  if (key == "cluster.fabric.transport") return cluster.fabric.transport.name;
  if (key == "cluster.storage.kind") return cluster.storage.kind->name;
  if (key == "cluster.fabric.oversubscription" && cluster.fabric.oversubscription.size() == 1) {
    return fmt::format("{:g}:1", cluster.fabric.oversubscription.front());
  }
  const std::string word = key.substr(key.rfind('.') + 1);
  if (value.is(Value::Type::null)) return "default " + word;
  const Field* field = Scenario::record().at_path(key);
  const bool speaks_for_itself = field != nullptr && value.is(Value::Type::text) &&
                                 (field->type == FieldType::choice || field->type == FieldType::part);
  return speaks_for_itself ? value.text() : fmt::format("{} {}", word, clipped(plain_text(value), 30));
}

// "RoCE (256 GPUs)", from no more settings than it takes to tell the designs apart.
std::vector<std::string> setting_labels(const Comparison& comparison) {
  std::vector<std::string> labels(comparison.designs.size());
  const auto distinct = [](const std::vector<std::string>& all) { return std::set(all.begin(), all.end()).size(); };
  for (const auto& [key, values] : comparison.differences) {
    std::vector<std::string> longer = labels;
    for (std::size_t i = 0; i < labels.size(); ++i) {
      const std::string words = setting_label(key, values[i], comparison.designs[i].design->scenario);
      longer[i] += labels[i].empty() ? words : " (" + words + ")";
    }
    if (distinct(longer) > distinct(labels)) labels = std::move(longer);
  }
  return labels;
}

}  // namespace

// Scenarios that differ in many ways go by their names, if those tell them apart.
void fill_labels(Comparison& comparison) {
  constexpr std::size_t few_differences = 3;
  std::set<std::string> names, taken;
  for (const Compared& each : comparison.designs) names.insert(each.design->scenario.name);
  // The first pool alone would misname a design that has others.
  const bool pools_differ =
      std::ranges::any_of(comparison.differences, [](const Difference& row) { return row.key.starts_with("pools"); });
  const bool by_name =
      (pools_differ || comparison.differences.size() > few_differences) && names.size() == comparison.designs.size();
  const std::vector<std::string> settings = setting_labels(comparison);
  for (std::size_t i = 0; i < settings.size(); ++i) {
    std::string& label = comparison.designs[i].label;
    const SharedDesign& design = comparison.designs[i].design;
    if (label.empty()) label = by_name || settings[i].empty() ? design->scenario.name : settings[i];
    if (!taken.insert(label).second) label += fmt::format(" ({})", i + 1);
  }
}

}  // namespace flopcast::core
