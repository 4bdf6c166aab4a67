#pragma once
#include <functional>

#include "gui/forms/form_state.hpp"

class QWidget;

namespace flopcast::gui {

// The box or the list in which one setting is changed. A default shows in grey; what the scenario sets does not.
class Editor {
 public:
  virtual ~Editor() = default;

  // Takes what the user typed or picked, as --set would. Empty text asks for the default.
  std::function<void(const std::string& text)> on_edit;

  virtual QWidget* widget() = 0;
  virtual void show_setting(const Setting& setting, const FormState& state) = 0;
};

// Null for a record or a list of them. The widget's parent will own it.
Editor* make_editor(const Setting& setting);

}  // namespace flopcast::gui
