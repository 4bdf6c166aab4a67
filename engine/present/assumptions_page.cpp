#include "engine/present/assumptions_page.hpp"

#include "engine/present/field_text.hpp"
#include "engine/present/settings.hpp"
#include "models/scenario.hpp"

namespace flopcast::core {
namespace {

using Type = Value::Type;

class Assumptions {
 public:
  void add_section(const Setting& section) {
    Table table{section.label, {{"Setting", false}, {"Value"}, {"From", false}}};
    add(section, table);
    if (!table.rows.empty()) page_.blocks.emplace_back(std::move(table));
  }

  Page finish() {
    page_.blocks.emplace_back(std::move(sources_));
    return std::move(page_);
  }

 private:
  void add(const Setting& setting, Table& table) {
    const bool part = setting.field->type == FieldType::part && !setting.is_list_of_groups();
    if (setting.is_group() && setting.resolved.is(Type::null) && setting.given.is(Type::null) && !part) return;
    if (part || !setting.is_group()) add_row(setting, table);
    if (part) add_sources(setting);
    const std::size_t first = table.rows.size();
    for (const Setting& child : setting.children) {
      // Of a part's own figures, those from the catalog are among the sources.
      if (!part || child.is_group() || !child.given.is(Type::null)) add(child, table);
    }
    if (setting.key.find('.') == std::string::npos) return;
    for (std::size_t row = first; row < table.rows.size(); ++row) table.rows[row][0].insert(0, setting.label + ": ");
  }

  static void add_row(const Setting& setting, Table& table) {
    const std::string value = value_text(setting.resolved, *setting.field);
    if (value.empty()) return;
    table.rows.push_back({setting.label, value, setting.given.is(Type::null) ? "default" : "scenario"});
  }

  void add_sources(const Setting& part) {
    for (const auto& [figures, source] : figures_by_source(part.children)) {
      sources_.rows.push_back({part.label + ": " + part.resolved.text(), figures, source});
    }
  }

  Page page_{"Assumptions"};
  Table sources_{"Catalog figures and their sources", {{"Part", false}, {"Figures", false}, {"Source", false}}};
};

}  // namespace

Page assumptions_page(const Scenario& scenario) {
  Assumptions assumptions;
  for (const Setting& section : settings_of(scenario.document, to_value(scenario), scenario.library->catalog)) {
    const bool needs_a_model = section.key == "training" || section.key == "reliability" || section.key == "model";
    const bool unused = needs_a_model ? !scenario.model : section.key == "plan" && section.given.is(Type::null);
    if (section.is_group() && !unused) assumptions.add_section(section);
  }
  return assumptions.finish();
}

}  // namespace flopcast::core
