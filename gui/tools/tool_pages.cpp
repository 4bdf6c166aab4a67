#include "gui/tools/tool_pages.hpp"

#include <QStackedWidget>
#include <QTabBar>
#include <QToolButton>

#include "gui/tools/tools.hpp"

namespace flopcast::gui {

ToolView& ToolPages::open(const QString& title) {
  ToolView* view = find(title);
  if (view == nullptr) {
    const auto is_it = [&title](const Tool& tool) { return title == tool.title; };
    view = all_tools.at(std::ranges::find_if(all_tools, is_it) - all_tools.begin()).make(bench_);
    view->setObjectName(title);
    stack_->addWidget(views_.emplaceBack(view));
  }
  on_change(title);
  return *view;
}

void ToolPages::close(const ToolView* view) {
  const qsizetype index = views_.indexOf(view);
  if (index < 0) return;
  const std::unique_ptr<ToolView> closed(views_.takeAt(index));
  on_change({});
}

void ToolPages::close_all() { qDeleteAll(std::exchange(views_, {})); }

void ToolPages::scenario_changed() {
  for (ToolView* view : views_) view->scenario_changed();
}

QStringList ToolPages::titles() const {
  QStringList all;
  for (const ToolView* view : views_) all << view->objectName();
  return all;
}

ToolView* ToolPages::find(const QString& title) const { return views_.value(titles().indexOf(title)); }

ToolView* ToolPages::on_show() const { return dynamic_cast<ToolView*>(stack_->currentWidget()); }

bool ToolPages::busy() const { return std::ranges::any_of(views_, &ToolView::busy); }

void ToolPages::mark_closable(QTabBar* tabs) {
  for (int i = 0; i < tabs->count(); ++i) {
    const QString title = tabs->tabText(i), name = find(title) != nullptr ? "close " + title : QString();
    QWidget* old = tabs->tabButton(i, QTabBar::RightSide);
    if ((old != nullptr ? old->objectName() : QString()) == name) continue;
    QToolButton* button = name.isEmpty() ? nullptr : new QToolButton;
    if (button != nullptr) {
      button->setObjectName(name);
      button->setText("×");
      button->setToolTip("Close this page (Ctrl+W)");
      button->setFixedSize(20, 20);
      QObject::connect(
          button, &QToolButton::clicked, tabs, [this, title] { close(find(title)); }, Qt::QueuedConnection);
    }
    tabs->setTabButton(i, QTabBar::RightSide, button);
    if (old != nullptr) old->deleteLater();
  }
}

}  // namespace flopcast::gui
