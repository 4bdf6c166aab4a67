#pragma once
#include <QFrame>

#include "gui/forms/form.hpp"

class QCheckBox;
class QLabel;
class QLineEdit;

namespace flopcast::gui {

// The scenario's form: the essentials, a search, or every setting; and help for the one in focus.
class SettingsPanel : public QFrame {
 public:
  // `state` must outlive the panel.
  SettingsPanel(Draft& draft, const FormState& state);

  void refresh();
  void begin_search();

 private:
  FormLines lines() const;
  void explain(const QWidget* focused);

  const FormState& state_;
  std::set<std::string> unfolded_{"cluster"};
  QLineEdit* search_;
  QCheckBox* show_all_;
  Form* form_;
  QLabel* help_;
};

}  // namespace flopcast::gui
