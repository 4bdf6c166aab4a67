#include "gui/forms/form.hpp"

#include <QGridLayout>
#include <QLabel>

#include "gui/forms/form_edit.hpp"
#include "gui/theme.hpp"

namespace flopcast::gui {
namespace {

// Lines with the same name can share a widget.
std::string name_of(const FormLine& line) {
  if (line.setting == nullptr) return "heading " + line.label;
  return line.setting->key + " " + line.label + std::to_string(line.depth) + (line.foldable ? " in a tree" : "");
}

QWidget* make_heading(const std::string& text, RowLook look) {
  QLabel* label = make_label(qt(text), "heading");
  label->setContentsMargins(0, look == RowLook::cell ? 0 : 10, 0, 0);
  label->setAlignment(Qt::AlignBottom);
  return label;
}

}  // namespace

Form::Form(Draft& draft, const FormState& state, int columns, RowLook look)
    : draft_(draft), state_(state), columns_(columns), look_(look), grid_(new QGridLayout(this)) {
  grid_->setContentsMargins(0, 0, 0, 0);
  grid_->setVerticalSpacing(5);
  grid_->setHorizontalSpacing(look == RowLook::cell ? 6 : 16);
}

void Form::edit(const std::string& key, const std::string& text) {
  try {
    draft_.replace(after_typing(draft_.document(), state_.settings, key, text, draft_.home()),
                   (text == "{}" ? "addition of " : "change of ") + qt(key));
    // An edit that changes nothing, such as clearing an inherited value, must not stay on show.
    show_lines(lines_);
  } catch (const InputError& error) {
    std::vector<Problem> problems = error.problems();
    for (Problem& problem : problems) problem.key = key;
    show_problems(problems);
  }
}

void Form::show_lines(const FormLines& lines) {
  std::vector<std::string> names;
  for (const FormLine& line : lines) {
    const std::string name = name_of(line);
    names.push_back(std::ranges::count(names, name) == 0 ? name : name + std::to_string(names.size()));
  }
  lines_ = lines;
  if (names != names_) arrange(lines, names);
  for (const FormLine& line : lines) {
    if (line.setting != nullptr) rows_.at(line.setting->key)->show_line(line, state_);
  }
  show_problems(state_.problems);
}

void Form::arrange(const FormLines& lines, const std::vector<std::string>& names) {
  const SettingRow::Handlers handlers{[this](const auto& key, const auto& text) { edit(key, text); },
                                      [this](const auto& key) { on_fold(key); }};
  std::map<std::string, QWidget*> unused = std::exchange(widgets_, {});
  while (QLayoutItem* item = grid_->takeAt(0)) delete item;
  // A table's first column holds only the button that removes a row.
  for (int column = 0; column < std::max(columns_, grid_->columnCount()); ++column)
    grid_->setColumnStretch(column, column < columns_ && (look_ != RowLook::cell || column > 0) ? 1 : 0);
  names_ = names;
  rows_.clear();
  QWidget* last_stop = nullptr;
  for (int i = 0; i < std::ssize(lines); ++i) {
    const FormLine& line = lines[i];
    const auto kept = unused.extract(names[i]);
    QWidget* widget = kept                      ? kept.mapped()
                      : line.setting != nullptr ? new SettingRow(line, look_, handlers)
                                                : make_heading(line.label, look_);
    widgets_[names[i]] = widget;
    if (line.setting != nullptr) rows_[line.setting->key] = static_cast<SettingRow*>(widget);
    grid_->addWidget(widget, i / columns_, i % columns_);
    widget->show();
    for (QWidget* stop : widget->findChildren<QWidget*>()) {
      if ((stop->focusPolicy() & Qt::TabFocus) == 0 || stop->window() != window()) continue;
      if (last_stop != nullptr) setTabOrder(last_stop, stop);
      last_stop = stop;
    }
  }
  for (const auto& [name, widget] : unused) {
    // Hiding a box that is being typed in would commit its text to whatever is now being shown.
    for (QObject* part : widget->children()) part->blockSignals(true);
    widget->hide();
    widget->setParent(nullptr);
    widget->deleteLater();
  }
}

void Form::show_problems(const std::vector<Problem>& problems) {
  std::map<std::string, QStringList> messages;
  for (const Problem& problem : problems) {
    std::string key = problem.key;
    while (!rows_.contains(key) && key.find('.') != std::string::npos) key.erase(key.rfind('.'));
    const std::string below = key == problem.key ? "" : problem.key.substr(key.size() + 1) + ": ";
    messages[key] << qt(below + problem.message);
  }
  for (const auto& [key, row] : rows_) row->show_problem(messages[key].join('\n'));
}

}  // namespace flopcast::gui
