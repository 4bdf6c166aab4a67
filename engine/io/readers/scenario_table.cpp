#include "engine/io/readers/scenario_table.hpp"

#include <map>

#include "models/base/spelling.hpp"
#include "models/scenario/scenario.hpp"
#include "models/schema/field.hpp"

namespace flopcast::core {
namespace {

std::vector<std::string> keys_under(ScenarioTable::Sections sections) {
  sections.insert(sections.begin(),
                  {{"cluster.", "gpu gpus gpus_per_node scale_up_domain power_cap_w"},
                   {"cluster.fabric.", "transport nic_gbps nics_per_node topology oversubscription pod_gpus routing"}});
  std::vector<std::string> keys;
  for (const auto& [section, words] : sections) {
    for (const auto& word : split(words, ' ')) keys.push_back(section + std::string(word));
  }
  return keys;
}

// With the names that training frameworks use.
TableColumn column_for(const std::string& key) {
  static const std::map<std::string, std::vector<std::string>> other_names = {
      {"gpus", {"num_gpus", "n_gpus", "world_size"}},
      {"seq_len", {"seq_length", "sequence_length"}},
      {"global_batch", {"global_batch_size", "gbs"}},
      {"micro_batch", {"micro_batch_size", "mbs"}},
      {"tp", {"tensor_parallel", "tensor_model_parallel_size"}},
      {"pp", {"pipeline_parallel", "pipeline_model_parallel_size"}},
      {"cp", {"context_parallel", "context_parallel_size"}},
      {"ep", {"expert_parallel", "expert_model_parallel_size"}}};
  const std::string word = key.substr(key.rfind('.') + 1);
  TableColumn column{other_names.contains(word) ? other_names.at(word) : std::vector<std::string>{}};
  column.names.insert(column.names.begin(), word);
  return column;
}

std::vector<TableColumn> with_keys(std::vector<TableColumn> columns, const std::vector<std::string>& keys) {
  for (const std::string& key : keys) columns.push_back(column_for(key));
  return columns;
}

}  // namespace

ScenarioTable::ScenarioTable(const TableSource& source, std::vector<TableColumn> figures, Sections sections)
    : first_key_(count_of(figures)),
      keys_(keys_under(std::move(sections))),
      table_(source, with_keys(std::move(figures), keys_)) {}

Document ScenarioTable::row(Document document) {
  for (int i = 0; i < count_of(keys_); ++i) {
    const int column = first_key_ + i;
    const std::string& key = keys_[i];
    const std::string text(table_.text(column));
    const bool unused_fabric = key.starts_with("cluster.fabric") &&
                               (text == "0" || (key.ends_with("transport") && normalized(text) == "none"));
    // Beside a shape, the model's column is only a label.
    const bool label = key == "model" && !table_.blank(column + 1);
    if (text.empty() || unused_fabric || label || (table_.blank(column) && normalized(text) != "none")) continue;
    // A ratio such as 4:1 is left to the scenario's own reading.
    const FieldType type = text.find(':') != text.npos ? FieldType::text : Scenario::record().at_path(key)->type;
    Value value = type == FieldType::integer  ? Value(table_.whole_number(column))
                  : type == FieldType::number ? Value(table_.number(column))
                                              : Value(text);
    value.origin = table_.origin(column);
    document.set(key, std::move(value));
  }
  document.own.origin = table_.row_origin();
  return document;
}

}  // namespace flopcast::core
