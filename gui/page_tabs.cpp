#include "gui/page_tabs.hpp"

#include <QBoxLayout>
#include <QMenu>
#include <QTabBar>
#include <QToolButton>

namespace flopcast::gui {
namespace {

constexpr int tab_padding = 8;

}  // namespace

PageTabs::PageTabs(QTabBar* bar) : bar_(bar), more_(new QToolButton) {
  bar_->setStyleSheet(QString("QTabBar::tab { padding-left: %1px; padding-right: %1px; }").arg(tab_padding));
  auto* menu = new QMenu(more_);
  more_->setObjectName("more pages");
  more_->setText("More ▾");
  more_->setMenu(menu);
  more_->setPopupMode(QToolButton::InstantPopup);
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 0, 0);
  row->setSpacing(0);
  row->addWidget(bar_);
  row->addWidget(more_);
  row->addStretch(1);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  connect(bar_, &QTabBar::currentChanged, this, [this] { fit(); });
  connect(menu, &QMenu::aboutToShow, this, [this, menu] {
    menu->clear();
    for (int i = 0; i < bar_->count(); ++i) {
      if (!bar_->isTabVisible(i)) menu->addAction(bar_->tabText(i), this, [this, i] { bar_->setCurrentIndex(i); });
    }
  });
}

void PageTabs::arrange(const QStringList& set_aside) {
  set_aside_ = set_aside;
  fit();
}

void PageTabs::resizeEvent(QResizeEvent* /*event*/) { fit(); }

void PageTabs::fit() {
  const auto width_of = [this](int tab) {
    const QWidget* close = bar_->tabButton(tab, QTabBar::RightSide);
    return bar_->fontMetrics().horizontalAdvance(bar_->tabText(tab)) + 2 * tab_padding + 2 +
           (close != nullptr ? close->width() + 4 : 0);
  };
  const int current = bar_->currentIndex();
  int all = 0;
  for (int i = 0; i < bar_->count(); ++i) all += width_of(i);
  int room = width() - width_of(current) - (all > width() || !set_aside_.isEmpty() ? more_->sizeHint().width() : 0);
  bool any_hidden = false;
  for (int i = 0; i < bar_->count(); ++i) {
    const bool wanted = i != current && !set_aside_.contains(bar_->tabText(i));
    if (wanted) room -= width_of(i);
    const bool shown = i == current || (wanted && room >= 0);
    if (shown != bar_->isTabVisible(i)) bar_->setTabVisible(i, shown);
    any_hidden = any_hidden || !shown;
  }
  more_->setVisible(any_hidden);
  bar_->updateGeometry();
}

}  // namespace flopcast::gui
