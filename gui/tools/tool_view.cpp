#include "gui/tools/tool_view.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QTabBar>

#include "gui/pages/page_view.hpp"
#include "gui/theme.hpp"
#include "models/base/format.hpp"

namespace flopcast::gui {

ToolView::ToolView(const QString& activity, Workbench bench, bool answers_when_stopped)
    : StudyView(activity, bench.dialogs, answers_when_stopped),
      bench_(std::move(bench)),
      row_(new QHBoxLayout),
      notice_(make_label("", "note")),
      sections_(new QTabBar) {
  row_->addStretch();
  notice_->setObjectName("notice");
  sections_->setObjectName("sections");
  sections_->setDrawBase(false);
  sections_->setExpanding(false);
  controls_->addLayout(row_);
  controls_->addWidget(notice_);
  controls_->addWidget(sections_);
  notice_->hide();
  sections_->hide();
  connect(sections_, &QTabBar::currentChanged, this, [this] {
    if (const std::optional<Outcome>& shown = outcome()) page_->show_page(chosen_page(shown->answer));
  });
}

void ToolView::scenario_changed() {
  stale_ = !isVisible();
  stale_ ? offer("") : refresh();
}

void ToolView::showEvent(QShowEvent* /*event*/) {
  if (stale_) refresh();
}

void ToolView::withdraw_answer() {
  stale_ = false;
  notice_->hide();
  for (QPushButton* button : answer_buttons_) button->setEnabled(false);
}

void ToolView::ask(Study study) {
  withdraw_answer();
  run(std::move(study));
}

void ToolView::offer(const QString& hint) {
  withdraw_answer();
  stale_ = hint.isEmpty();
  heard_.reset();
  sections_->hide();
  prompt(hint);
}

Notify ToolView::listener() {
  heard_ = std::make_shared<QStringList>();
  return [heard = heard_](std::string_view message) { heard->append(qt(message)); };
}

void ToolView::tell(const QString& message) {
  notice_->setText(message);
  notice_->setVisible(!message.isEmpty());
}

Page ToolView::page_of(const Answer& answer) {
  const QSignalBlocker quiet(sections_);
  const auto count = static_cast<int>(answer.pages.size());
  while (sections_->count() > count) sections_->removeTab(sections_->count() - 1);
  while (sections_->count() < count) sections_->addTab("");
  for (int i = 0; i < count; ++i) sections_->setTabText(i, qt(answer.pages[i].title).replace('&', "&&"));
  sections_->setVisible(count > 1);
  for (QPushButton* button : answer_buttons_) button->setEnabled(true);
  if (const auto heard = std::exchange(heard_, {})) tell(heard->join('\n'));
  if (const std::optional<Outcome>& shown = outcome()) answered(*shown);
  return chosen_page(answer);
}

Page ToolView::chosen_page(const Answer& answer) const {
  // Laying out a longer table would hold up the window.
  constexpr int most_rows_shown = 300;
  if (answer.pages.empty()) return {};
  Page page = answer.pages.at(sections_->currentIndex());
  for (Block& block : page.blocks) {
    auto* table = std::get_if<Table>(&block);
    if (table == nullptr || std::ssize(table->rows) <= most_rows_shown) continue;
    table->title += (table->title.empty() ? "The first " : ": the first ") + with_commas(most_rows_shown) + " of " +
                    with_commas(static_cast<double>(table->rows.size())) + " rows. File > Export has them all";
    table->rows.resize(most_rows_shown);
  }
  return page;
}

QPushButton* ToolView::add_button(const QString& text, const std::function<void()>& action) {
  auto* button = new QPushButton(text);
  button->setObjectName(text);
  connect(button, &QPushButton::clicked, this, action);
  row_->insertWidget(row_->count() - 1, button);
  return button;
}

QPushButton* ToolView::add_answer_button(const QString& text, const std::function<void(const Outcome&)>& action) {
  QPushButton* button = add_button(text, [this, action] {
    if (const std::optional<Outcome>& shown = outcome()) action(Outcome(*shown));
  });
  button->setEnabled(false);
  return answer_buttons_.emplaceBack(button);
}

QComboBox* ToolView::add_picker(const QString& name, const QStringList& items) {
  auto* picker = new QComboBox;
  picker->setObjectName(name);
  picker->setAccessibleName(name);
  picker->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  fill(picker, items);
  connect(picker, &QComboBox::activated, this, [this] { refresh(); });
  QLabel* label = make_label(name, "muted");
  label->setWordWrap(false);
  row_->insertWidget(row_->count() - 1, label);
  row_->insertWidget(row_->count() - 1, picker);
  return picker;
}

QCheckBox* ToolView::add_switch(const QString& text, bool checked) {
  auto* box = new QCheckBox(text);
  box->setObjectName(text);
  box->setChecked(checked);
  connect(box, &QCheckBox::clicked, this, [this] { refresh(); });
  row_->insertWidget(row_->count() - 1, box);
  return box;
}

void ToolView::fill(QComboBox* picker, const QStringList& items) {
  const QString chosen = picker->currentText();
  picker->clear();
  for (const QString& item : items) picker->addItem(item, item);
  picker->setCurrentIndex(std::max(0, picker->findData(chosen)));
}

}  // namespace flopcast::gui
