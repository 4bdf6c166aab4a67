#pragma once
#include <QWidget>
#include <map>

#include "gui/draft.hpp"
#include "gui/forms/setting_row.hpp"

class QGridLayout;

namespace flopcast::gui {

// Rows that edit a draft. A row lives for as long as its line is listed, so typing survives new results.
class Form : public QWidget {
 public:
  // `state` must outlive the form.
  Form(Draft& draft, const FormState& state, int columns, RowLook look = RowLook::beside);

  std::function<void(const std::string& key)> on_fold;

  void show_lines(const FormLines& lines);
  // For the lines that are shown next.
  void set_columns(int columns) { columns_ = columns; }
  // As if it were typed in that setting's row.
  void edit(const std::string& key, const std::string& text);

 private:
  // Each goes beside its field, or beside the nearest group above it that has a row.
  void show_problems(const std::vector<Problem>& problems);
  void arrange(const FormLines& lines, const std::vector<std::string>& names);

  Draft& draft_;
  const FormState& state_;
  int columns_;
  RowLook look_;
  QGridLayout* grid_;
  FormLines lines_;
  std::vector<std::string> names_;           // of the lines, in order
  std::map<std::string, QWidget*> widgets_;  // by name
  std::map<std::string, SettingRow*> rows_;  // by key
};

}  // namespace flopcast::gui
