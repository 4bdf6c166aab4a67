#pragma once
#include <QWidget>

#include "gui/forms/form_state.hpp"

class QHBoxLayout;
class QLineEdit;
class QMenu;

namespace flopcast::gui {

// One setting that a comparison varies, with its values: ticked by name, or each in a box that takes units.
class VariationRow : public QWidget {
 public:
  // With no `values`, it starts from the scenario's and one other.
  VariationRow(const Setting& setting, const FormState& state, std::vector<std::string> values);

  std::function<void()> on_change, on_remove;

  const std::string& key() const { return key_; }
  // KEY=A,B as --vary takes it, or nothing if there is no value.
  std::string variation() const;

 private:
  void add_ticks(const Setting& setting, const FormState& state);
  QLineEdit* add_box(const std::string& text);

  std::string key_;
  const Field& field_;
  std::vector<std::string> values_;
  QHBoxLayout* boxes_;
};

// Fills a menu with the settings to vary, by their labels: the usual ones, and then all of them by section.
void list_settings_to_vary(QMenu* menu, const FormState& state,
                           const std::function<void(const std::string& key)>& pick);

}  // namespace flopcast::gui
