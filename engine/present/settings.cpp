#include "engine/present/settings.hpp"

#include <algorithm>

#include "engine/present/field_text.hpp"
#include "models/scenario/scenario.hpp"

namespace flopcast::core {
namespace {

using Type = Value::Type;

// One place in the scenario, as each source has it.
struct Layers {
  Value own, given, listed, resolved;  // `listed` is the catalog's

  template <class Change>
  Layers each(Change change) const {
    return {change(own), change(given), change(listed), change(resolved)};
  }
  Layers below(std::string_view key) const {
    return each([key](const Value& value) {
      const Value* child = value.at_path(key);
      return child != nullptr ? *child : Value();
    });
  }
};

Value as_list(const Value& value) {
  return value.is(Type::list) || value.is(Type::null) ? value : Value::list({value});
}

// A bare id stands for a part's base, and a bare value for a record's shorthand.
Value as_object(Value value, const Field& field) {
  if (value.is(Type::null)) return value;
  if (!value.is(Type::object)) value = Value::object({{"base", value}});
  const std::string_view shorthand = field.rules.shorthand;
  if (const Value* base = value.find("base");
      base != nullptr && !shorthand.empty() && value.find(shorthand) == nullptr) {
    value.set(shorthand, *base);
  }
  return value;
}

bool is_named(const std::string& id, const Value& name, std::string_view kind, const Catalog& catalog) {
  const Value part = catalog.find(kind, id).value_or(Value());
  return id == name.text() || (part.find("name") != nullptr && *part.find("name") == name);
}

// A part that the program chose is known only by its name.
std::string id_named(const Value& name, std::string_view kind, const Catalog& catalog) {
  for (const std::string& id : catalog.ids(kind)) {
    if (is_named(id, name, kind, catalog)) return id;
  }
  return "";
}

std::string base_of(const Field& field, const Layers& layers, const Catalog& catalog) {
  const Layers base = layers.below("base");
  for (const Value& id : {base.given, base.listed}) {
    if (auto spelled = catalog.spelled(field.catalog_kind, id.text())) return *spelled;
  }
  const Value name = layers.given.is(Type::null) ? layers.below("name").resolved : Value();
  std::string fallback = catalog.spelled(field.catalog_kind, field.rules.fallback).value_or("");
  // The program may pass over the fallback, as it does Lustre for a single node.
  if (name.is(Type::null) || (!fallback.empty() && is_named(fallback, name, field.catalog_kind, catalog)))
    return fallback;
  const std::string chosen = id_named(name, field.catalog_kind, catalog);
  return chosen.empty() ? fallback : chosen;
}

std::vector<Setting> settings_below(const Record& record, const std::string& prefix, const Layers& layers,
                                    const Catalog& catalog);

void fill_group(Setting& setting, const Layers& raw, const Catalog& catalog) {
  const Field& field = *setting.field;
  Layers layers = raw.each([&field](const Value& value) { return as_object(value, field); });
  if (field.type == FieldType::part) {
    const std::string id = base_of(field, layers, catalog);
    setting.given = layers.below("base").given;
    setting.resolved = id.empty() ? Value() : Value(id);
    layers.listed.erase("base");
    const Value base = catalog.find(field.catalog_kind, id).value_or(Value::object());
    layers.listed = layers.listed.is(Type::object) ? overlaid(base, layers.listed) : base;
  }
  setting.children = settings_below(*field.record, setting.key + ".", layers, catalog);
}

void fill_list(Setting& list, const Layers& raw, const Catalog& catalog) {
  const Layers layers = raw.each(as_list);
  list.given = layers.given;
  const std::size_t count = (layers.given.is(Type::null) ? layers.resolved : layers.given).items().size();
  for (std::size_t i = 0; i < std::min(count, most_listed_items); ++i) {
    const Layers item = layers.below(std::to_string(i));
    list.children.push_back({list.key + "." + std::to_string(i), list.label + " " + std::to_string(i + 1), list.field,
                             true, !item.own.is(Type::null), item.given, item.resolved});
    fill_group(list.children.back(), item, catalog);
  }
}

std::vector<Setting> settings_below(const Record& record, const std::string& prefix, const Layers& layers,
                                    const Catalog& catalog) {
  std::vector<Setting> settings;
  for (const Field& field : record.fields) {
    const Layers here = layers.below(field.key);
    Setting& setting = settings.emplace_back(Setting{prefix + field.key, field_label(field), &field, false,
                                                     !here.own.is(Type::null), here.given, here.resolved});
    if (setting.is_list_of_groups()) {
      fill_list(setting, here, catalog);
    } else if (setting.is_group()) {
      fill_group(setting, here, catalog);
    } else if (here.given.is(Type::null)) {
      if (here.listed.origin.provenance) setting.provenance = *here.listed.origin.provenance;
      if (here.resolved.is(Type::null))
        setting.resolved = here.listed.is(Type::null) ? field.default_value : here.listed;
    }
  }
  return settings;
}

}  // namespace

std::vector<Setting> settings_of(const Document& document, const Scenario* scenario, const Catalog& catalog) {
  const Value resolved = scenario != nullptr ? to_value(*scenario) : Value();
  const Layers layers{document.own, overlaid(document.inherited, document.own), {}, resolved};
  std::vector<Setting> settings = settings_below(Scenario::record(), "", layers, catalog);
  if (scenario == nullptr) return settings;
  // Finance is no part, but takes its prices from the catalog too.
  for (Setting& price : std::ranges::find(settings, "finance", &Setting::key)->children) {
    const auto source = scenario->finance.sources.find(price.field->key);
    if (source != scenario->finance.sources.end() && source->second && price.given.is(Type::null)) {
      price.provenance = *source->second;
    }
  }
  return settings;
}

std::vector<Setting> part_settings(const Field& field, const std::string& id, const Catalog& catalog) {
  return settings_below(*field.record, "", {.listed = catalog.find(field.catalog_kind, id).value_or(Value())}, catalog);
}

std::vector<SourcedFigures> figures_by_source(const std::vector<Setting>& settings) {
  std::vector<SourcedFigures> groups;
  for (const Setting& setting : settings) {
    if (!setting.provenance || setting.field->key == "name") continue;
    const std::string figure = setting.label + " " + value_text(setting.resolved, *setting.field);
    const std::string source = provenance_text(*setting.provenance);
    const auto same = std::ranges::find(groups, source, &SourcedFigures::source);
    if (same == groups.end()) {
      groups.push_back({figure, source});
    } else {
      same->figures += "; " + figure;
    }
  }
  return groups;
}

}  // namespace flopcast::core
