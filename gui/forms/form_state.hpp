#pragma once
#include "engine/present/settings.hpp"
#include "gui/qt_text.hpp"

namespace flopcast::gui {

// What the forms show: the settings of the draft, and what is wrong with them.
struct FormState {
  std::vector<Setting> settings;
  Catalog catalog;
  std::vector<Problem> problems;
};

// Null if there is none, as for an item that a list lacks.
const Setting* setting_at(const std::vector<Setting>& settings, std::string_view key);
// What the scenario gives, or else what the simulation uses.
const Value& value_in_use(const Setting& setting);
// Whether the scenario sets it, in its own file or in one that it extends.
bool is_set(const std::vector<Setting>& settings, std::string_view key);
// False for a setting that changes nothing in this scenario, such as the fabric of a single node.
bool applies(const std::vector<Setting>& settings, std::string_view key);
// The label with its unit: "Deadline (days)".
QString label_with_unit(const std::string& label, const Field& field);

}  // namespace flopcast::gui
