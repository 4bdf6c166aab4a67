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

SettingRow::SettingRow(const FormLine& line, RowLook look, Handlers handlers)
    : key_(line.setting->key),
      look_(look),
      handlers_(std::move(handlers)),
      editor_(make_editor(*line.setting)),
      reset_(make_button("×", "reset " + key_, line.setting->item ? "Remove" : "Back to the default")),
      problem_(make_label("", "problem")) {
  title_ = make_title(line);
  auto* row = new QHBoxLayout;
  row->setSpacing(4);
  auto* column = new QVBoxLayout(this);
  look == RowLook::stacked ? column->addWidget(title_) : row->addWidget(title_);
  if (look == RowLook::cell) title_->hide();
  if (editor_ != nullptr) {
    if (look == RowLook::beside) title_->setFixedWidth(title_width - indent * std::min(line.depth, 2));
    if (look == RowLook::cell) {
      const bool wordy = line.setting->field->type == FieldType::text || line.setting->field->type == FieldType::part;
      editor_->widget()->setMinimumWidth(wordy ? 116 : 64);
      editor_->widget()->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    }
    editor_->on_edit = [this](const std::string& text) { handlers_.edit(key_, text); };
    editor_->widget()->setObjectName(qt(key_));
    editor_->widget()->setAccessibleName(qt(line.label));
    row->addWidget(editor_->widget(), 1);
  } else if (look != RowLook::cell) {
    row->addStretch();
  }
  if (line.setting->is_list_of_groups() && editor_ == nullptr) {
    QToolButton* add = make_button("Add", "add " + key_, "Add one");
    connect(add, &QToolButton::clicked, this, [this] { handlers_.edit(next_item_, "{}"); });
    row->addWidget(add);
  }
  QSizePolicy keeps_room = reset_->sizePolicy();
  keeps_room.setRetainSizeWhenHidden(look == RowLook::beside);
  reset_->setSizePolicy(keeps_room);
  reset_->setFocusPolicy(Qt::NoFocus);
  connect(reset_, &QToolButton::clicked, this, [this] { handlers_.edit(key_, ""); });
  row->addWidget(reset_);

  problem_->setObjectName(qt("problem " + key_));
  problem_->setMinimumWidth(look == RowLook::cell ? 14 : 1);
  column->setContentsMargins(indent * line.depth,
                             line.setting->item && !line.foldable && look == RowLook::beside ? 10 : 0, 0, 0);
  column->setSpacing(2);
  column->addLayout(row);
  look == RowLook::cell ? row->addWidget(problem_) : column->addWidget(problem_);
  problem_->hide();
}

QWidget* SettingRow::make_title(const FormLine& line) {
  if (!line.foldable) return make_label(label_with_unit(line.label, *line.setting->field));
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

void SettingRow::show_line(const FormLine& line, const FormState& state) {
  const Setting& setting = *line.setting;
  next_item_ = key_ + "." + std::to_string(setting.given.is(Value::Type::list) ? setting.given.items().size() : 0);
  setToolTip(explanation(setting));
  if (folder_ != nullptr) folder_->setText(qt((line.unfolded ? "▾ " : "▸ ") + line.label));
  set_role(folder_ != nullptr ? folder_ : title_, setting.own && look_ == RowLook::beside ? "own" : "");
  reset_->setVisible(setting.item || (look_ == RowLook::beside && setting.own && !setting.field->rules.required));
  if (editor_ != nullptr) editor_->show_setting(setting, state);
}

void SettingRow::show_problem(const QString& message) {
  // A cell has no room for the words, which the banner has too.
  problem_->setText(look_ == RowLook::cell ? "⚠" : message);
  if (look_ == RowLook::cell) problem_->setToolTip(literal(message.toStdString()));
  problem_->setVisible(!message.isEmpty());
}

}  // namespace flopcast::gui
