// MainWindow's menus.
#include <QMenuBar>
#include <QMessageBox>

#include "gui/drops.hpp"
#include "gui/main_window.hpp"
#include "gui/preferences.hpp"
#include "gui/tools/tools.hpp"

namespace flopcast::gui {

QAction* MainWindow::add_action(QMenu* menu, const QString& text, const QKeySequence& keys,
                                const std::function<void()>& action) {
  QAction* added = menu->addAction(text, this, [this, action] {
    finish_typing();
    action();
  });
  added->setObjectName(added->iconText());
  added->setShortcut(keys);
  return added;
}

QAction* MainWindow::add_scenario_action(QMenu* menu, const QString& text, const QKeySequence& keys,
                                         const std::function<void()>& action) {
  QAction* added = scenario_actions_.emplaceBack(add_action(menu, text, keys, action));
  added->setEnabled(false);
  return added;
}

void MainWindow::add_file_menu() {
  QMenu* menu = menuBar()->addMenu("&File");
  gallery_actions_ << add_action(menu, "&New scenario", QKeySequence::New,
                                 [this] { switch_to([this] { draft_.start_new(); }); });
  gallery_actions_ << add_action(menu, "&Open...", QKeySequence::Open, [this] {
    const QString path = dialogs_.file_to_open("Open a scenario", "Scenarios (*.json)");
    if (!path.isEmpty()) switch_to([&] { draft_.open(path.toStdString()); });
  });
  QMenu* recent = menu->addMenu("Open &recent");
  recent->setObjectName("recent");
  connect(recent, &QMenu::aboutToShow, this, [this, recent] { list_recent_files(recent); });
  add_scenario_action(menu, "Re&load", QKeySequence("Ctrl+Shift+R"), [this] {
    if (const std::string path = draft_.file(); !path.empty()) switch_to([&] { draft_.open(path); });
  });
  menu->addSeparator();
  add_scenario_action(menu, "&Save", QKeySequence::Save, [this] { save(false); });
  add_scenario_action(menu, "Save &as...", QKeySequence("Ctrl+Shift+S"), [this] { save(true); });
  menu->addSeparator();
  add_import_menu(menu->addMenu("&Import"));
  add_export_menu(menu->addMenu("&Export"));
  menu->addSeparator();
  add_action(menu, "&Quit", QKeySequence("Ctrl+Q"), [this] { close(); });
}

void MainWindow::list_recent_files(QMenu* menu) {
  menu->clear();
  for (const QString& path : recent_files()) {
    add_action(menu, QString(path).replace('&', "&&"), {},
               [this, path] { switch_to([&] { draft_.open(path.toStdString()); }); });
  }
  if (menu->isEmpty()) menu->addAction("None yet")->setEnabled(false);
}

void MainWindow::add_import_menu(QMenu* menu) {
  using Change = std::function<void(Document&, const std::string& path)>;
  const auto add = [this, menu](const QString& text, const QString& filter, const Change& change) {
    add_scenario_action(menu, text, {}, [this, filter, change] {
      const QString path = dialogs_.file_to_open("Import", filter);
      if (path.isEmpty()) return;
      Document document = draft_.document();
      if (dialogs_.attempt([&] { change(document, path.toStdString()); })) draft_.replace(document, "import");
    });
  };
  add("&Hugging Face config...", "Configs (*.json)",
      [](Document& document, const std::string& path) { document.set("model", Value::object({{"hf_config", path}})); });
  add("&Job trace...", "Traces (*.csv *.swf *.txt *.log)", [](Document& document, const std::string& path) {
    // A trace takes the place of the other ways to state the demand.
    for (const char* key : {"demand.utilization", "demand.jobs", "demand.usage"}) document.set(key, {});
    const Value* demand = document.own.find("demand");
    if (demand != nullptr && !demand->is(Value::Type::object)) document.set("demand", {});
    document.set("demand.trace", path);
  });
  add("Measured &use or a cloud bill...", "Usage (*.json *.csv *.txt *.log)",
      [](Document& document, const std::string& path) {
        for (const char* key : {"demand.utilization", "demand.jobs", "demand.trace", "demand.services"})
          document.set(key, {});
        const Value* demand = document.own.find("demand");
        if (demand != nullptr && !demand->is(Value::Type::object)) document.set("demand", {});
        document.set("demand.usage", path);
      });
  add("Vendor &quote...", "Quotes (*.csv *.tsv *.txt)",
      [](Document& document, const std::string& path) { document.set("finance.quote", path); });
  add_scenario_action(menu, "&nccl-tests log or serving benchmark...", {}, [this] {
    const QString path = dialogs_.file_to_open("Check a measured cluster", "Logs (*.log *.txt *.out *.json *.jsonl)");
    if (!path.isEmpty()) workspace_->tools().open("Check").take_file(path);
  });
}

void MainWindow::add_export_menu(QMenu* menu) {
  const auto add = [this, menu](const QString& text, const QKeySequence& keys, auto kind) {
    add_scenario_action(menu, text, keys, [this, kind] { exporter_.ask_and_write(kind); });
  };
  add("&Report (HTML)...", QKeySequence("Ctrl+R"), Export::report);
  add("Report (&PDF)...", QKeySequence("Ctrl+P"), Export::pdf);
  add("&Workbook (Excel)...", QKeySequence("Ctrl+Shift+E"), Export::workbook);
  add("Results as &JSON...", {}, Export::json);
  add("Results as &CSV...", {}, Export::csv);
  menu->addSeparator();
  add_scenario_action(menu, "Step &timeline (Chrome trace)...", {}, [this] { exporter_.ask_and_write_timeline(); });
  add("Cable &list (CSV)...", {}, FabricFile::cables);
  add("&Slurm topology...", {}, FabricFile::slurm);
  add("Fabric as &GraphML...", {}, FabricFile::graphml);
  add("Fabric for Graph&viz...", {}, FabricFile::dot);
}

void MainWindow::add_edit_menu() {
  QMenu* menu = menuBar()->addMenu("&Edit");
  QAction* undo = draft_.history().createUndoAction(this);
  undo->setObjectName("Undo");
  undo->setShortcuts(QKeySequence::Undo);
  QAction* redo = draft_.history().createRedoAction(this);
  redo->setObjectName("Redo");
  redo->setShortcuts(QKeySequence::Redo);
  menu->addActions({undo, redo});
  menu->addSeparator();
  add_scenario_action(menu, "&Find a setting", QKeySequence::Find, [this] { workspace_->settings().begin_search(); });
  add_scenario_action(menu, "&Simulate again", QKeySequence("F5"), [this] { workspace_->recompute(); });
}

void MainWindow::add_view_menu() {
  QMenu* menu = menuBar()->addMenu("&View");
  add_action(menu, "&Examples", QKeySequence("Ctrl+G"), [this] { show_gallery(); });
  add_scenario_action(menu, "&Scenario", QKeySequence("Ctrl+1"), [this] { show_workspace(); });
  add_scenario_action(menu, "&Next page", QKeySequence("Ctrl+PgDown"), [this] { workspace_->turn_page(1); });
  add_scenario_action(menu, "&Previous page", QKeySequence("Ctrl+PgUp"), [this] { workspace_->turn_page(-1); });
  menu->addSeparator();
  add_scenario_action(menu, "Show or hide the &form", QKeySequence("F9"),
                      [this] { workspace_->settings().setVisible(workspace_->settings().isHidden()); });
  QAction* dark = add_action(menu, "&Dark theme", QKeySequence("Ctrl+T"), [] {
    apply_theme(current_theme() == Theme::dark ? Theme::light : Theme::dark);
    remember_theme(current_theme());
  });
  dark->setCheckable(true);
  dark->setChecked(current_theme() == Theme::dark);
}

void MainWindow::add_tools_menu() {
  QMenu* menu = menuBar()->addMenu("&Tools");
  for (const Tool& tool : all_tools) {
    const auto open = [this, title = tool.title] {
      if (!has_scenario()) switch_to([this] { draft_.start_new(); });
      workspace_->tools().open(title);
      show_workspace();
    };
    tool.needs_scenario ? add_scenario_action(menu, tool.menu_item, {}, open)
                        : add_action(menu, tool.menu_item, {}, open);
  }
  menu->addSeparator();
  add_scenario_action(menu, "Close this t&ool", QKeySequence("Ctrl+W"),
                      [this] { workspace_->tools().close(workspace_->tools().on_show()); });
}

void MainWindow::take_dropped_file(const QString& path) {
  finish_typing();
  if (looks_like_scenario(path)) {
    switch_to([&] { draft_.open(path.toStdString()); });
    return;
  }
  if (!has_scenario())
    return dialogs_.failure(path + " is not a scenario. To check a log, first open the scenario of its cluster.");
  show_workspace();
  if (ToolView* tool = workspace_->tools().on_show(); tool != nullptr && tool->take_file(path)) return;
  workspace_->tools().open("Check").take_file(path);
}

void MainWindow::add_help_menu() {
  add_action(menuBar()->addMenu("&Help"), "&About Flopcast", {}, [this] {
    QMessageBox::about(this, "Flopcast",
                       QString("Flopcast %1, with the catalog of %2.\n\nThis program uses Qt Charts, which is licensed "
                               "under the GNU GPL, version 3.")
                           .arg(qt(program_version()), qt(workspace_->library()->catalog.version())));
  });
}

}  // namespace flopcast::gui
