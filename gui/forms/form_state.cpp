#include "gui/forms/form_state.hpp"

namespace flopcast::gui {
namespace {

bool lies_in(std::string_view key, std::string_view section) {
  return key.starts_with(section) && (key.size() == section.size() || key[section.size()] == '.');
}

bool is_one_node(const std::vector<Setting>& settings) {
  const Value& gpus = setting_at(settings, "cluster.gpus")->resolved;
  const Value& per_node = setting_at(settings, "cluster.gpus_per_node")->resolved;
  return gpus.number() > 0 && gpus.number() <= per_node.number() && !is_set(settings, "pools");
}

}  // namespace

const Setting* setting_at(const std::vector<Setting>& settings, std::string_view key) {
  for (const Setting& setting : settings) {
    if (lies_in(key, setting.key)) return key == setting.key ? &setting : setting_at(setting.children, key);
  }
  return nullptr;
}

const Value& value_in_use(const Setting& setting) {
  return setting.given.is(Value::Type::null) ? setting.resolved : setting.given;
}

bool is_set(const std::vector<Setting>& settings, std::string_view key) {
  const Setting* setting = setting_at(settings, key);
  if (setting == nullptr) return false;
  if (setting->given.is(Value::Type::list)) return !setting->given.items().empty();
  const auto given = [](const Setting& each) { return !each.given.is(Value::Type::null); };
  return given(*setting) || std::ranges::any_of(setting->children, given);
}

bool applies(const std::vector<Setting>& settings, std::string_view key) {
  const auto has = [&settings](std::string_view other) { return is_set(settings, other); };
  if (lies_in(key, "serving")) return has("serving");
  if (lies_in(key, "training") || lies_in(key, "reliability") || key == "plan.deadline_days")
    return has("training") || (has("model") && !has("serving"));
  if (lies_in(key, "cluster.fabric")) return !is_one_node(settings);
  if (key == "demand.utilization")
    return !has("demand.jobs") && !has("demand.services") && !has("demand.trace") && !has("demand.usage");
  return true;
}

QString label_with_unit(const std::string& label, const Field& field) {
  const std::string& unit = field.unit.label;
  const bool named_by_unit = unit.starts_with('/') || qt(label).contains(qt(unit + ")")) ||
                             QString::compare(qt(unit), qt(label), Qt::CaseInsensitive) == 0;
  return qt(unit.empty() || named_by_unit ? label : label + " (" + unit + ")").replace("USD", "$");
}

}  // namespace flopcast::gui
