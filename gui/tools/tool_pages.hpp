#pragma once
#include "gui/tools/tool_view.hpp"

class QStackedWidget;

namespace flopcast::gui {

// The tools that are open, as pages in the workspace's stack, which owns them.
class ToolPages {
 public:
  ToolPages(Workbench bench, QStackedWidget* stack) : bench_(std::move(bench)), stack_(stack) {}

  // One has been opened, with its title, or closed, with none.
  std::function<void(const QString& opened)> on_change;

  // One of `all_tools`, by its title.
  ToolView& open(const QString& title);
  void close(const ToolView* view);
  void close_all();
  void scenario_changed();

  QStringList titles() const;
  // These are null where there is none.
  ToolView* find(const QString& title) const;
  ToolView* on_show() const;
  bool busy() const;
  // Gives the tools' tabs, and no others, a button that closes them.
  void mark_closable(QTabBar* tabs);

 private:
  Workbench bench_;
  QStackedWidget* stack_;
  QList<ToolView*> views_;
};

}  // namespace flopcast::gui
