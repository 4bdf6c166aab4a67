#include "gui/forms/settings_panel.hpp"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QCheckBox>
#include <QLabel>
#include <QLineEdit>
#include <QScrollArea>
#include <QStyle>

#include "gui/theme.hpp"

namespace flopcast::gui {

SettingsPanel::SettingsPanel(Draft& draft, const FormState& state)
    : state_(state),
      search_(new QLineEdit),
      show_all_(new QCheckBox("Show all")),
      form_(new Form(draft, state, 1)),
      help_(make_label("Grey values are defaults. A blue label marks what this scenario sets.", "help")) {
  set_role(this, "panel");
  setMinimumWidth(320);
  search_->setObjectName("search");
  search_->setPlaceholderText("Find a setting");
  // Qt's own clear button fades with an animation that it leaks.
  QAction* clear =
      search_->addAction(style()->standardIcon(QStyle::SP_LineEditClearButton), QLineEdit::TrailingPosition);
  clear->setVisible(false);
  connect(clear, &QAction::triggered, search_, &QLineEdit::clear);
  connect(search_, &QLineEdit::textChanged, clear,
          [clear](const QString& text) { clear->setVisible(!text.isEmpty()); });
  show_all_->setObjectName("show all");
  auto* top = new QHBoxLayout;
  top->setContentsMargins(12, 10, 12, 8);
  top->setSpacing(10);
  top->addWidget(search_, 1);
  top->addWidget(show_all_);

  auto* content = new QFrame;
  set_role(content, "panel");
  auto* padded = new QVBoxLayout(content);
  padded->setContentsMargins(12, 4, 2, 12);
  padded->addWidget(form_);
  padded->addStretch(1);
  auto* scroll = new QScrollArea;
  scroll->setFrameShape(QFrame::NoFrame);
  scroll->setWidgetResizable(true);
  scroll->setWidget(content);

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(0);
  column->addLayout(top);
  column->addWidget(scroll, 1);
  column->addWidget(help_);

  connect(search_, &QLineEdit::textChanged, this, [this] { refresh(); });
  connect(show_all_, &QCheckBox::toggled, this, [this] { refresh(); });
  connect(qApp, &QApplication::focusChanged, this, [this](QWidget* /*old*/, QWidget* now) { explain(now); });
  form_->on_fold = [this](const std::string& key) {
    if (unfolded_.erase(key) == 0) unfolded_.insert(key);
    refresh();
  };
}

FormLines SettingsPanel::lines() const {
  const QString words = search_->text().trimmed();
  // One letter would match nearly everything.
  if (words.size() > 1) return matching_lines(state_.settings, words.toStdString());
  if (show_all_->isChecked()) return tree_lines(state_.settings, unfolded_);
  std::set<std::string> wrong;
  for (const Problem& problem : state_.problems) wrong.insert(problem.key);
  return essential_lines(state_.settings, wrong);
}

void SettingsPanel::refresh() {
  form_->show_lines(lines());
  explain(QApplication::focusWidget());
}

void SettingsPanel::begin_search() {
  search_->setFocus();
  search_->selectAll();
}

void SettingsPanel::explain(const QWidget* focused) {
  const auto* row = focused == nullptr ? nullptr : dynamic_cast<const SettingRow*>(focused->parentWidget());
  if (row == nullptr) return;
  help_->setTextFormat(Qt::RichText);
  help_->setText(row->toolTip());
}

}  // namespace flopcast::gui
