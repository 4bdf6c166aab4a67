#include "gui/main_window.hpp"

#include <QCloseEvent>
#include <QFileInfo>
#include <QStackedWidget>
#include <QStatusBar>

#include "gui/drops.hpp"
#include "gui/gallery.hpp"
#include "gui/preferences.hpp"
#include "gui/work_indicator.hpp"

namespace flopcast::gui {
namespace {

constexpr int message_ms = 8000;

}  // namespace

MainWindow::MainWindow(Dialogs dialogs)
    : dialogs_(std::move(dialogs)),
      screens_(new QStackedWidget),
      workspace_(new Workspace(draft_, dialogs_)),
      exporter_(draft_, *workspace_, dialogs_) {
  add_file_menu();
  add_edit_menu();
  add_view_menu();
  add_tools_menu();
  add_help_menu();
  accept_dropped_files(this, [this](const QString& path) { take_dropped_file(path); });
  const auto ask = [this](const Document& document, const Route& route) {
    if (switch_to([&] { draft_.start_from(document); })) workspace_->answer(route);
  };
  const auto open_example = [this](const Example& example) {
    if (switch_to([&] { draft_.open_example(example.path.toStdString()); })) workspace_->answer(example.route);
  };
  screens_->addWidget(new Gallery(examples_folder(), gallery_actions_, workspace_->library(), ask, open_example));
  screens_->addWidget(workspace_);
  setCentralWidget(screens_);
  statusBar()->setSizeGripEnabled(false);
  statusBar()->addPermanentWidget(workspace_->make_indicator());
  statusBar()->addPermanentWidget(
      new WorkIndicator(exporter_.worker(), "Exporting", [this] { exporter_.worker().stop(); }));
  setWindowTitle("Flopcast[*]");
  setMinimumSize(640, 480);
  resize(1366, 768);

  draft_.on_change = [this] { workspace_->recompute(); };
  workspace_->on_title = [this] { show_title(); };
  exporter_.on_written = [this](const QString& path) { statusBar()->showMessage("Wrote " + path, message_ms); };
  connect(&draft_.history(), &QUndoStack::cleanChanged, this, [this](bool clean) { setWindowModified(!clean); });
}

// The widgets refer to members, so they go first.
MainWindow::~MainWindow() {
  draft_.on_change = {};
  delete takeCentralWidget();
}

bool MainWindow::switch_to(const std::function<void()>& load) {
  if (!may_discard() || !dialogs_.attempt(load)) return false;
  begin_scenario();
  return true;
}

void MainWindow::begin_scenario() {
  workspace_->forget();
  workspace_->recompute();
  for (QAction* action : scenario_actions_) action->setEnabled(true);
  if (!draft_.file().empty()) remember_file(qt(draft_.file()));
  show_workspace();
}

void MainWindow::show_title() {
  const QString file = qt(draft_.file());
  QStringList parts{workspace_->title().simplified(), file.isEmpty() ? "Untitled" : QFileInfo(file).fileName()};
  parts.removeAll(QString());
  // Doubled, the mark of unsaved work stands for itself.
  setWindowTitle(parts.join(" - ").replace("[*]", "[*][*]") + "[*] - Flopcast");
}

void MainWindow::show_gallery() { screens_->setCurrentIndex(0); }

void MainWindow::show_workspace() { screens_->setCurrentWidget(workspace_); }

bool MainWindow::may_discard() {
  if (draft_.history().isClean()) return true;
  const Unsaved choice = dialogs_.unsaved_work();
  return choice == Unsaved::discard || (choice == Unsaved::save && save(false));
}

bool MainWindow::save(bool ask_where) {
  QString path = qt(draft_.file());
  if (ask_where || draft_.asks_where()) {
    path =
        dialogs_.file_to_save("Save the scenario", "Scenarios (*.json)", draft_.asks_where() ? "scenario.json" : path);
  } else if (draft_.file_has_changed() &&
             !dialogs_.confirm(
                 path + " has been changed by another program. Overwrite it? File > Reload reads it again instead.")) {
    return false;
  }
  if (path.isEmpty() || !dialogs_.attempt([&] { draft_.save(path.toStdString()); })) return false;
  remember_file(path);
  show_title();
  statusBar()->showMessage("Saved " + path, message_ms);
  return true;
}

void MainWindow::closeEvent(QCloseEvent* event) {
  finish_typing();
  const bool exporting = exporter_.worker().busy();
  event->setAccepted((!exporting || dialogs_.confirm("An export is still being written. Quit without it?")) &&
                     may_discard());
}

void MainWindow::finish_typing() {
  if (QWidget* typing = focusWidget(); typing != nullptr && typing->hasFocus()) {
    typing->clearFocus();
    typing->setFocus();
  }
}

}  // namespace flopcast::gui
