#include "gui/forms/editor.hpp"

#include <QComboBox>
#include <QKeyEvent>
#include <QLineEdit>
#include <QListView>

#include "engine/present/field_text.hpp"
#include "gui/forms/choices.hpp"
#include "gui/forms/explanation.hpp"
#include "gui/forms/tick_list.hpp"
#include "gui/theme.hpp"
#include "models/base/format.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::gui {
namespace {

using Type = Value::Type;

// Nobody reads the thirteen digits of a default number of tokens.
std::string default_text(const Value& value) {
  return value.is(Type::number) && value.number() >= 1e9 ? abbreviated(value.number()) : setting_text(value);
}

class TextEditor : public QLineEdit, public Editor {
 public:
  TextEditor() {
    connect(this, &QLineEdit::editingFinished, this, [this] {
      if (!isModified()) return;
      setModified(false);
      on_edit(text().trimmed().toStdString());
    });
  }

  QWidget* widget() override { return this; }

  void show_setting(const Setting& setting, const FormState& /*state*/) override {
    const std::string fallback =
        setting.given.is(Type::null) && !setting.is_group() ? default_text(setting.resolved) : "";
    // A limit that is left out is no limit.
    const bool automatic = (setting.field->optional || setting.field->list) && setting.field->type != FieldType::path &&
                           !setting.field->key.starts_with("max_");
    setPlaceholderText(qt(fallback.empty() ? (automatic ? "auto" : "none") : fallback));
    // Results that arrive must not overwrite what is being typed.
    if (const QString given = qt(setting_text(setting.given)); !isModified() && given != text()) {
      setText(given);
      setCursorPosition(0);
    }
  }

 private:
  // Once an edit is made, undoing it is the window's job.
  bool event(QEvent* event) override {
    if (event->type() == QEvent::ShortcutOverride && !isModified()) {
      const auto* key = static_cast<QKeyEvent*>(event);
      if (key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo)) return false;
    }
    return QLineEdit::event(event);
  }
};

class Picker : public QComboBox, public Editor {
 public:
  Picker() {
    setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
    setFocusPolicy(Qt::StrongFocus);
    connect(this, &QComboBox::activated, this, [this](int index) {
      if (index != shown_) on_edit(itemData(index).toString().toStdString());
    });
  }

  QWidget* widget() override { return this; }

  void show_setting(const Setting& setting, const FormState& state) override {
    field_ = setting.field;
    catalog_ = state.catalog;
    const bool part = field_->type == FieldType::part;
    const bool custom = part && setting.resolved.is(Type::null) && std::ranges::any_of(setting.children, is_given);
    const bool unset = setting.given.is(Type::null) && !custom;
    const std::string current = setting_text(unset ? setting.resolved : setting.given);

    QStringList choices;
    const bool may_be_unset = unset || !field_->rules.required;
    if (may_be_unset) choices << "";
    for (const std::string& choice : choices_of(setting, state)) choices << qt(choice);
    const auto same = [&](const QString& choice) { return normalized(choice.toStdString()) == normalized(current); };
    shown_ = static_cast<int>(custom  ? choices.size()
                              : unset ? 0
                                      : std::ranges::find_if(choices, same) - choices.begin());
    if (shown_ == choices.size()) choices << (custom ? "custom" : qt(current));
    offer(choices);
    if (may_be_unset)
      setItemText(0, !unset            ? "default"
                     : current.empty() ? open_word()
                                       : choice_name(*field_, current, catalog_) + " (default)");
    setCurrentIndex(shown_);
    set_role(this, unset ? "muted" : "");
  }

 private:
  static bool is_given(const Setting& setting) { return !setting.given.is(Type::null); }
  QString open_word() const {
    if (field_->rules.required) return "choose one";
    return field_->type == FieldType::part || field_->type == FieldType::text ? "none" : "auto";
  }

  void offer(const QStringList& choices) {
    if (choices == choices_) return;
    choices_ = choices;
    clear();
    for (const QString& choice : choices) addItem(choice_name(*field_, choice.toStdString(), catalog_), choice);
  }

  // Specifications are many and slow to write, so they wait until someone looks.
  void showPopup() override {
    for (int i = 0; i < count() && field_->type == FieldType::part; ++i) {
      const std::string id = itemData(i).toString().toStdString();
      if (!id.empty()) setItemData(i, specification(*field_, id, catalog_), Qt::ToolTipRole);
    }
    view()->setMinimumWidth(view()->sizeHintForColumn(0) + 24);
    QComboBox::showPopup();
  }

  // Scrolling the form must not change what passes under the pointer.
  void wheelEvent(QWheelEvent* event) override { event->ignore(); }

  const Field* field_ = nullptr;
  Catalog catalog_;
  QStringList choices_;
  int shown_ = 0;
};

class TickEditor : public TickList, public Editor {
 public:
  TickEditor() {
    // An item that stays keeps whatever figures the scenario changes in it.
    on_tick = [this](const Ids& ticked) {
      const auto item_for = [this](const std::string& id) {
        const auto kept =
            std::ranges::find(given_, normalized(id), [](const Value& item) { return normalized(id_of(item)); });
        return kept != given_.end() ? *kept : Value(id);
      };
      on_edit(ticked.empty() ? "" : Value::list_of(ticked, item_for).brief());
    };
  }

  QWidget* widget() override { return this; }

  void show_setting(const Setting& setting, const FormState& state) override {
    given_ = setting.given.is(Type::list) || setting.given.is(Type::null) ? setting.given.items()
                                                                          : std::vector{setting.given};
    Ids ticked;
    std::ranges::transform(given_, std::back_inserter(ticked), id_of);
    show_ticks(
        choices_of(setting, state), ticked,
        [&](const std::string& id) { return choice_name(*setting.field, id, state.catalog); },
        setting.field->type == FieldType::text ? "any" : "auto");
  }

 private:
  static std::string id_of(const Value& item) {
    const Value* id = item.find("base") != nullptr ? item.find("base") : item.find("name");
    return setting_text(id != nullptr ? *id : item);
  }

  std::vector<Value> given_;
};

}  // namespace

Editor* make_editor(const Setting& setting) {
  if (setting.field->type == FieldType::record) return nullptr;
  if (!is_picked(setting)) return new TextEditor;
  if (setting.field->list && !setting.item) return new TickEditor;
  return new Picker;
}

}  // namespace flopcast::gui
