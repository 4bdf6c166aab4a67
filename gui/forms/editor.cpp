#include "gui/forms/editor.hpp"

#include <QComboBox>
#include <QKeyEvent>
#include <QLineEdit>
#include <QListView>

#include "engine/present/field_text.hpp"
#include "gui/forms/explanation.hpp"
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

  void show_setting(const Setting& setting, const Catalog& /*catalog*/) override {
    const std::string fallback =
        setting.given.is(Type::null) && !setting.is_group() ? default_text(setting.resolved) : "";
    const bool automatic = (setting.field->optional || setting.field->list) && setting.field->type != FieldType::path;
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

  void show_setting(const Setting& setting, const Catalog& catalog) override {
    field_ = setting.field;
    catalog_ = catalog;
    const bool part = field_->type == FieldType::part;
    const bool custom = part && setting.resolved.is(Type::null) && std::ranges::any_of(setting.children, is_given);
    const bool unset = setting.given.is(Type::null) && !custom;
    const std::string current = setting_text(unset ? setting.resolved : setting.given);

    QStringList choices;
    const bool may_be_unset = unset || !field_->rules.required;
    if (may_be_unset) choices << "";
    for (const std::string& choice : part ? catalog.ids(field_->catalog_kind) : words()) choices << qt(choice);
    const auto same = [&](const QString& choice) { return normalized(choice.toStdString()) == normalized(current); };
    shown_ = static_cast<int>(custom  ? choices.size()
                              : unset ? 0
                                      : std::ranges::find_if(choices, same) - choices.begin());
    if (shown_ == choices.size()) choices << (custom ? "custom" : qt(current));
    offer(choices);
    if (may_be_unset) setItemText(0, !unset ? "default" : current.empty() ? open_word() : qt(current) + " (default)");
    setCurrentIndex(shown_);
    set_role(this, unset ? "muted" : "");
  }

 private:
  static bool is_given(const Setting& setting) { return !setting.given.is(Type::null); }
  QString open_word() const {
    if (field_->rules.required) return "choose one";
    return field_->type == FieldType::part ? "none" : "auto";
  }

  std::vector<std::string> words() const {
    return field_->type == FieldType::flag ? std::vector<std::string>{"true", "false"} : field_->choices;
  }

  void offer(const QStringList& choices) {
    if (choices == choices_) return;
    choices_ = choices;
    clear();
    for (const QString& choice : choices) addItem(choice, choice);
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

}  // namespace

Editor* make_editor(const Setting& setting) {
  const FieldType type = setting.field->type;
  if (type == FieldType::record) return nullptr;
  const bool single = !setting.field->list || setting.item;
  if (single && (type == FieldType::part || type == FieldType::choice || type == FieldType::flag)) return new Picker;
  return new TextEditor;
}

}  // namespace flopcast::gui
