#pragma once
#include <QAction>
#include <QMainWindow>

#include "gui/exporter.hpp"

namespace flopcast::gui {

// The menus and the files around the workspace, and the gallery before there is one.
class MainWindow : public QMainWindow {
 public:
  explicit MainWindow(Dialogs dialogs);
  ~MainWindow() override;

  // Shows the scenario that the draft has just been given.
  void begin_scenario();
  void show_gallery();
  void show_workspace();
  bool busy() { return workspace_->busy() || exporter_.worker().busy(); }

  Draft& draft() { return draft_; }
  Workspace& workspace() { return *workspace_; }

 private:
  void closeEvent(QCloseEvent* event) override;

  QAction* add_action(QMenu* menu, const QString& text, const QKeySequence& keys, const std::function<void()>& action);
  // Likewise, for one that is disabled until there is a scenario.
  QAction* add_scenario_action(QMenu* menu, const QString& text, const QKeySequence& keys,
                               const std::function<void()>& action);
  void add_file_menu();
  void add_import_menu(QMenu* menu);
  void add_export_menu(QMenu* menu);
  void add_edit_menu();
  void add_view_menu();
  void add_tools_menu();
  void add_help_menu();
  void list_recent_files(QMenu* menu);
  void take_dropped_file(const QString& path);

  bool has_scenario() const { return scenario_actions_.front()->isEnabled(); }
  // Asks about unsaved work, then has `load` fill the draft. Returns whether it did.
  bool switch_to(const std::function<void()>& load);
  // Text counts as an edit once its box loses the focus, which a shortcut does not take.
  void finish_typing();
  bool may_discard();
  bool save(bool ask_where);
  void show_title();

  Dialogs dialogs_;
  Draft draft_;
  QStackedWidget* screens_;
  Workspace* workspace_;
  Exporter exporter_;
  QList<QAction*> gallery_actions_, scenario_actions_;
};

}  // namespace flopcast::gui
