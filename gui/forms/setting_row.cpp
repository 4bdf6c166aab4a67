#include "gui/forms/setting_row.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QToolButton>

#include "gui/forms/explanation.hpp"
#include "gui/theme.hpp"

namespace flopcast::gui {
namespace {

constexpr int title_width = 140, indent = 12;

QToolButton* make_button(const QString& text, const std::string& name, const QString& tip) {
  auto* button = new QToolButton;
  button->setText(text);
  button->setObjectName(qt(name));
  button->setToolTip(tip);
  button->setAccessibleName(tip);
  return button;
}

}  // namespace

SettingRow::SettingRow(const FormLine& line, Handlers handlers)
    : key_(line.setting->key),
      handlers_(std::move(handlers)),
      editor_(make_editor(*line.setting)),
      reset_(make_button("×", "reset " + key_, line.setting->item ? "Remove" : "Back to the default")),
      problem_(make_label("", "problem")) {
  title_ = make_title(line);
  auto* row = new QHBoxLayout;
  row->setSpacing(4);
  row->addWidget(title_);
  if (editor_ != nullptr) {
    title_->setFixedWidth(title_width - indent * std::min(line.depth, 2));
    editor_->on_edit = [this](const std::string& text) { handlers_.edit(key_, text); };
    editor_->widget()->setObjectName(qt(key_));
    editor_->widget()->setAccessibleName(qt(line.label));
    row->addWidget(editor_->widget(), 1);
  } else {
    row->addStretch();
  }
  if (line.setting->is_list_of_groups() && editor_ == nullptr) {
    QToolButton* add = make_button("Add", "add " + key_, "Add one");
    connect(add, &QToolButton::clicked, this, [this] { handlers_.edit(next_item_, "{}"); });
    row->addWidget(add);
  }
  QSizePolicy keeps_room = reset_->sizePolicy();
  keeps_room.setRetainSizeWhenHidden(true);
  reset_->setSizePolicy(keeps_room);
  reset_->setFocusPolicy(Qt::NoFocus);
  connect(reset_, &QToolButton::clicked, this, [this] { handlers_.edit(key_, ""); });
  row->addWidget(reset_);

  problem_->setObjectName(qt("problem " + key_));
  problem_->setMinimumWidth(1);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(indent * line.depth, line.setting->item && !line.foldable ? 10 : 0, 0, 0);
  column->setSpacing(2);
  column->addLayout(row);
  column->addWidget(problem_);
  problem_->hide();
}

QWidget* SettingRow::make_title(const FormLine& line) {
  const std::string& unit = line.setting->field->unit.label;
  const bool named_by_unit =
      unit.starts_with('/') || QString::compare(qt(unit), qt(line.label), Qt::CaseInsensitive) == 0;
  if (!line.foldable)
    return make_label(
        qt(unit.empty() || named_by_unit ? line.label : line.label + " (" + unit + ")").replace("USD", "$"));
  folder_ = make_button("", "fold " + key_, "");
  folder_->setAccessibleName(qt(line.label));
  folder_->setToolButtonStyle(Qt::ToolButtonTextOnly);
  connect(folder_, &QToolButton::clicked, this, [this] { handlers_.fold(key_); });
  auto* holder = new QWidget;
  auto* row = new QHBoxLayout(holder);
  row->setContentsMargins(0, 0, 0, 0);
  row->addWidget(folder_, 0, Qt::AlignLeft);
  return holder;
}

void SettingRow::show_line(const FormLine& line, const Catalog& catalog) {
  const Setting& setting = *line.setting;
  next_item_ = key_ + "." + std::to_string(setting.given.is(Value::Type::list) ? setting.given.items().size() : 0);
  setToolTip(explanation(setting));
  if (folder_ != nullptr) folder_->setText(qt((line.unfolded ? "▾ " : "▸ ") + line.label));
  set_role(folder_ != nullptr ? folder_ : title_, setting.own ? "own" : "");
  reset_->setVisible(setting.item || (setting.own && !setting.field->rules.required));
  if (editor_ != nullptr) editor_->show_setting(setting, catalog);
}

void SettingRow::show_problem(const QString& message) {
  problem_->setText(message);
  problem_->setVisible(!message.isEmpty());
}

}  // namespace flopcast::gui
