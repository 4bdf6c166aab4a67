#pragma once
#include <QWidget>

class QTabBar;
class QToolButton;

namespace flopcast::gui {

// A tab bar that keeps under "More" the tabs that do not fit, and those that are set aside. The current one shows.
class PageTabs : public QWidget {
 public:
  explicit PageTabs(QTabBar* bar);

  // After the tabs have changed.
  void arrange(const QStringList& set_aside);

 private:
  void resizeEvent(QResizeEvent* event) override;
  void fit();

  QTabBar* bar_;
  QToolButton* more_;
  QStringList set_aside_;
};

}  // namespace flopcast::gui
