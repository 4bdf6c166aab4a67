#pragma once
#include <QWidget>

#include "gui/forms/form_state.hpp"

class QPushButton;

namespace flopcast::gui {

class VariationRow;

// The settings that a comparison or a sweep varies, a row each.
class VariationList : public QWidget {
 public:
  // `state` must outlive it.
  explicit VariationList(const FormState& state);

  std::function<void()> on_change = [] {};  // by the user

  // Its menu adds a row. It is for the caller to place.
  QPushButton* make_button();
  void add(const std::string& key, std::vector<std::string> values);
  void clear();
  // Each as KEY=A,B.
  std::vector<std::string> variations() const;

 private:
  void remove(const std::string& key);

  const FormState& state_;
  std::vector<VariationRow*> rows_;
};

}  // namespace flopcast::gui
