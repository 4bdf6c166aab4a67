#pragma once
#include <QWidget>

#include "gui/forms/editor.hpp"
#include "gui/forms/form_lines.hpp"

class QLabel;
class QToolButton;

namespace flopcast::gui {

// Where a row's label goes. In a table's cell the column has it.
enum class RowLook { beside, stacked, cell };

// One setting in a form: its label and unit, its editor, a button that resets it, and what is wrong with it.
class SettingRow : public QWidget {
 public:
  struct Handlers {
    std::function<void(const std::string& key, const std::string& text)> edit;
    std::function<void(const std::string& key)> fold;
  };

  SettingRow(const FormLine& line, RowLook look, Handlers handlers);

  void show_line(const FormLine& line, const FormState& state);
  void show_problem(const QString& message);

 private:
  QWidget* make_title(const FormLine& line);

  std::string key_, next_item_;
  RowLook look_;
  Handlers handlers_;
  QWidget* title_;
  QToolButton* folder_ = nullptr;
  Editor* editor_;
  QToolButton* reset_;
  QLabel* problem_;
};

}  // namespace flopcast::gui
