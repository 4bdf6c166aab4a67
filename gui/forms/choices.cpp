#include "gui/forms/choices.hpp"

#include <algorithm>

#include "engine/present/field_text.hpp"

namespace flopcast::gui {
namespace {

bool names_a_pool_or_team(const Setting& setting) {
  return setting.field->type == FieldType::text && (setting.field->key == "pools" || setting.field->key == "team");
}

}  // namespace

bool is_picked(const Setting& setting) {
  const FieldType type = setting.field->type;
  return type == FieldType::part || type == FieldType::choice || type == FieldType::flag ||
         names_a_pool_or_team(setting);
}

std::vector<std::string> choices_of(const Setting& setting, const FormState& state) {
  const Field& field = *setting.field;
  if (field.type == FieldType::part) return state.catalog.ids(field.catalog_kind);
  if (field.type == FieldType::flag) return {"true", "false"};
  if (!names_a_pool_or_team(setting)) return field.choices;

  std::vector<std::string> names;
  const auto add = [&](const std::string& key) {
    const std::string name = setting_text(value_in_use(*setting_at(state.settings, key)));
    if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
  };
  const auto add_each = [&](std::string_view list, const char* key) {
    for (const Setting& item : setting_at(state.settings, list)->children) add(item.key + key);
  };
  if (field.key == "pools") {
    add("cluster.name");
    add_each("pools", ".name");
  } else {
    // A team needs no quota to be one.
    add_each("demand.teams", ".name");
    add_each("demand.jobs", ".team");
    add_each("demand.services", ".team");
  }
  return names;
}

QString choice_name(const Field& field, const std::string& id, const Catalog& catalog) {
  if (field.type == FieldType::flag) return id == "true" ? "yes" : id == "false" ? "no" : qt(id);
  if (field.type != FieldType::part) return qt(id);
  const auto name_of_part = [&](const std::string& part) {
    const Value fields = catalog.find(field.catalog_kind, part).value_or(Value());
    return fields.find("name") != nullptr ? fields.find("name")->text() : "";
  };
  const std::string name = name_of_part(id);
  // A name that is only inherited would not tell the part from its base.
  const std::vector<std::string> lineage =
      name.empty() ? std::vector<std::string>() : catalog.lineage(field.catalog_kind, id);
  return qt(name.empty() || (lineage.size() > 1 && name_of_part(lineage[1]) == name) ? id : name);
}

}  // namespace flopcast::gui
