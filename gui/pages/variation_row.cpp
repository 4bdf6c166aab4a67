#include "gui/pages/variation_row.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QToolButton>
#include <cmath>

#include "engine/present/field_text.hpp"
#include "gui/forms/choices.hpp"
#include "gui/forms/explanation.hpp"
#include "gui/forms/tick_list.hpp"
#include "gui/theme.hpp"
#include "models/base/format.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::gui {
namespace {

using PickSetting = std::function<void(const std::string& key)>;

// "Fabric › Transport". The cluster's own settings need no section.
QString placed_label(const Setting& setting, const FormState& state) {
  const std::string above = setting.key.substr(0, setting.key.rfind('.'));
  const bool alone = above == setting.key || above == "cluster";
  return label_with_unit((alone ? "" : setting_at(state.settings, above)->label + " › ") + setting.label,
                         *setting.field);
}

std::vector<std::string> first_values(const Setting& setting, const FormState& state) {
  const auto single = [](const Value& value) { return value.items().size() == 1 ? value.items().front() : value; };
  const std::string current = setting_text(single(value_in_use(setting)));
  if (is_picked(setting)) {
    std::vector<std::string> all = choices_of(setting, state);
    if (all.size() < 2) return all;
    const auto at = static_cast<std::size_t>(std::ranges::find(all, normalized(current), normalized) - all.begin());
    return {all[at % all.size()], all[(at + 1) % all.size()]};
  }
  const Value used = single(setting.resolved);
  const double number = used.number();
  if (!used.is(Value::Type::number) || number == 0) return {current, ""};
  const double other = 2 * number <= setting.field->rules.max ? 2 * number : number / 2;
  return {setting_text(used), setting_text(setting.field->type == FieldType::integer ? std::ceil(other) : other)};
}

// Commas part the values and semicolons the settings, so those inside a value must be hidden.
std::string as_one_value(const std::string& text, const Field& field) {
  if (text.find_first_of(",;") == text.npos) return text;
  const auto quoted = [](const QString& word) { return qt(Value(word.toStdString()).brief()).replace(";", "\\u003b"); };
  QStringList items;
  for (const QString& item : field.list ? qt(text).split(", ") : QStringList{qt(text)}) items << quoted(item);
  return (items.size() > 1 ? "[" + items.join(',') + "]" : items.front()).toStdString();
}

void offer_setting(QMenu* menu, const QString& label, const Setting& setting, const PickSetting& pick) {
  menu->addAction(label, menu, [pick, key = setting.key] { pick(key); })->setObjectName(qt("vary " + setting.key));
}

// A section is filled when it opens, since there are hundreds of settings.
void offer_section(QMenu* parent, const Setting& section, const FormState& state, const PickSetting& pick) {
  QMenu* menu =
      parent->addMenu(qt(section.field->type == FieldType::part ? section.label + " figures" : section.label));
  QObject::connect(menu, &QMenu::aboutToShow, menu, [menu, key = section.key, &state, pick] {
    const Setting* group = setting_at(state.settings, key);
    if (!menu->isEmpty() || group == nullptr) return;
    for (const Setting& setting : group->children) {
      const bool varies = setting.field->type != FieldType::record && setting.field->type != FieldType::path &&
                          !setting.is_list_of_groups() && setting.field->key != "name";
      if (varies) offer_setting(menu, label_with_unit(setting.label, *setting.field), setting, pick);
    }
    menu->addSeparator();
    for (const Setting& setting : group->children) {
      if (!setting.children.empty() && applies(state.settings, setting.key)) offer_section(menu, setting, state, pick);
    }
  });
}

}  // namespace

VariationRow::VariationRow(const Setting& setting, const FormState& state, std::vector<std::string> values)
    : key_(setting.key), field_(*setting.field), boxes_(new QHBoxLayout) {
  if (values.empty()) values = first_values(setting, state);
  QLabel* label = make_label(placed_label(setting, state), "own");
  label->setToolTip(explanation(setting));
  label->setFixedWidth(220);
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 0, 0);
  row->addWidget(label);
  row->addLayout(boxes_);
  const auto add_button = [&](const QString& text, const std::string& name, const QString& tip, auto action) {
    auto* button = new QToolButton;
    button->setText(text);
    button->setObjectName(qt(name + " " + key_));
    button->setToolTip(tip);
    button->setAccessibleName(tip);
    connect(button, &QToolButton::clicked, this, action);
    row->addWidget(button);
  };
  if (is_picked(setting)) {
    values_ = std::move(values);
    add_ticks(setting, state);
  } else {
    for (const std::string& value : values) add_box(value);
    add_button("+", "another", "Add a value. An empty box is left out.", [this] { add_box("")->setFocus(); });
  }
  add_button("×", "stop varying", "Stop varying this", [this] { on_remove(); });
  row->addStretch(1);
}

void VariationRow::add_ticks(const Setting& setting, const FormState& state) {
  auto* list = new TickList;
  list->setObjectName(qt("values of " + key_));
  list->setAccessibleName(qt(setting.label));
  list->setMinimumWidth(300);
  const auto show = [this, list, choices = choices_of(setting, state), catalog = state.catalog] {
    list->show_ticks(
        choices, values_, [&](const std::string& id) { return choice_name(field_, id, catalog); }, "tick some");
  };
  list->on_tick = [this, show](const TickList::Ids& ticked) {
    values_ = ticked;
    show();
    on_change();
  };
  show();
  boxes_->addWidget(list);
}

QLineEdit* VariationRow::add_box(const std::string& text) {
  const std::size_t index = values_.size();
  values_.push_back(text);
  auto* box = new QLineEdit(qt(text));
  box->setObjectName(qt("value " + std::to_string(index + 1) + " of " + key_));
  box->setAccessibleName(QString("Value %1").arg(index + 1));
  box->setMaximumWidth(96);
  connect(box, &QLineEdit::editingFinished, this, [this, box, index] {
    const std::string typed = box->text().trimmed().toStdString();
    if (std::exchange(values_[index], typed) != typed) on_change();
  });
  boxes_->addWidget(box);
  box->show();
  return box;
}

std::string VariationRow::variation() const {
  std::vector<std::string> values;
  for (const std::string& value : values_) {
    if (!value.empty()) values.push_back(as_one_value(value, field_));
  }
  return values.empty() ? "" : key_ + "=" + joined(values, ",");
}

void list_settings_to_vary(QMenu* menu, const FormState& state, const PickSetting& pick) {
  clear_menu(menu);
  for (const char* key :
       {"cluster.gpu", "cluster.gpus", "cluster.fabric.transport", "cluster.fabric.oversubscription",
        "cluster.fabric.nic_gbps", "cluster.facility.cooling", "model", "training.precision", "serving.engine",
        "serving.weights", "serving.requests_per_s", "demand.utilization", "finance.years"}) {
    const Setting* setting = setting_at(state.settings, key);
    if (setting != nullptr && applies(state.settings, key))
      offer_setting(menu, placed_label(*setting, state), *setting, pick);
  }
  menu->addSeparator();
  for (const Setting& section : state.settings) {
    if (!section.children.empty() && section.key != "plan" && applies(state.settings, section.key))
      offer_section(menu, section, state, pick);
  }
}

}  // namespace flopcast::gui
