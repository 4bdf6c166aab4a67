#pragma once
#include "gui/forms/form_state.hpp"

namespace flopcast::gui {

// Whether its values are picked from a list: parts, words, and the scenario's own pools and teams.
bool is_picked(const Setting& setting);
// As the scenario writes them.
std::vector<std::string> choices_of(const Setting& setting, const FormState& state);
// As a person knows it: "H100" for h100-sxm.
QString choice_name(const Field& field, const std::string& id, const Catalog& catalog);

}  // namespace flopcast::gui
