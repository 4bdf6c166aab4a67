#include "tests/gui/desk.hpp"

#include <QtTest/qtestkeyboard.h>
#include <QtTest/qtestmouse.h>

#include <QAbstractItemView>
#include <QComboBox>
#include <QLabel>
#include <QMenu>
#include <QProcess>
#include <QPushButton>
#include <QSettings>
#include <array>

#include "gui/screenshots.hpp"
#include "gui/theme.hpp"

namespace flopcast::gui {

Desk::Desk() {
  static std::string name = "gui_tests";
  static std::array<char*, 2> arguments{name.data(), nullptr};
  static int count = 1;
  qputenv("QT_QPA_PLATFORM", "offscreen");
  application_ = std::make_unique<QApplication>(count, arguments.data());
  QSettings::setPath(QSettings::IniFormat, QSettings::UserScope, qt(folder.path("preferences")));
  apply_theme(Theme::light);
  const auto give_path = [this](const auto&...) { return qt(path_to_give); };
  window_ = std::make_unique<MainWindow>(Dialogs{give_path, give_path, [this] { return about_unsaved_work; },
                                                 [this](const QString& message) { failures << message; },
                                                 [this](const QString& question) {
                                                   questions << question;
                                                   return confirms;
                                                 },
                                                 give_path});
  window_->show();
  settle(*window_);
}

QWidget* Desk::find(const QString& name) const {
  const QWidget* within = name.contains('/') ? require(name.section('/', 0, 0)) : window_.get();
  for (QWidget* widget : within->findChildren<QWidget*>(name.section('/', -1))) {
    if (widget->isVisible()) return widget;
  }
  return nullptr;
}

QWidget* Desk::require(const QString& name) const {
  if (QWidget* widget = find(name)) return widget;
  throw std::runtime_error("the window shows no " + name.toStdString());
}

void Desk::open(const std::string& path) { choose("Open", path); }

void Desk::choose(const QString& menu_item, const std::string& path) {
  path_to_give = path;
  auto* action = window_->findChild<QAction*>(menu_item);
  if (action == nullptr) throw std::runtime_error("no menu has " + menu_item.toStdString());
  action->trigger();
  settle(*window_);
}

void Desk::click(const QString& button) {
  QWidget* widget = require(button);
  QTest::mouseClick(widget, Qt::LeftButton, {}, {6, widget->height() / 2});
  settle(*window_);
}

void Desk::begin_typing(const QString& box, const QString& text) {
  QWidget* widget = require(box);
  widget->setFocus();
  QTest::keyClick(widget, Qt::Key_A, Qt::ControlModifier);
  QTest::keyClick(widget, Qt::Key_Backspace);
  QTest::keyClicks(widget, text);
}

void Desk::type(const QString& box, const QString& text) {
  begin_typing(box, text);
  QTest::keyClick(require(box), Qt::Key_Return);
  settle(*window_);
}

void Desk::pick(const QString& list, const QString& item) {
  auto* box = dynamic_cast<QComboBox*>(require(list));
  box->showPopup();
  box->view()->setCurrentIndex(box->model()->index(box->findData(item), 0));
  QTest::keyClick(box->view(), Qt::Key_Return);
  settle(*window_);
}

void Desk::tick(const QString& list, const QString& item) { follow(list, {item}); }

void Desk::follow(const QString& button, const QStringList& labels) {
  QMenu* menu = dynamic_cast<QPushButton&>(*require(button)).menu();
  for (const QString& label : labels) {
    Q_EMIT menu->aboutToShow();
    const QList<QAction*> actions = menu->actions();
    const auto found = std::ranges::find(actions, label, &QAction::text);
    if (found == actions.end()) throw std::runtime_error("the menu has no " + label.toStdString());
    menu = (*found)->menu();
    if (menu == nullptr) (*found)->trigger();
  }
  settle(*window_);
}

void Desk::show_page(const QString& title) {
  window_->workspace().show_page(title);
  settle(*window_);
}

std::string Desk::text(const QString& name) const {
  const QWidget* widget = require(name);
  return widget->property(widget->inherits("QComboBox") ? "currentText" : "text").toString().toStdString();
}

std::string Desk::all_text() const {
  QStringList texts;
  for (const QLabel* label : window_->findChildren<QLabel*>()) {
    if (label->isVisible()) texts << label->text();
  }
  return texts.join('\n').toStdString();
}

ProgramRun run_program(const QString& program, const std::vector<std::string>& arguments) {
  QStringList words;
  for (const std::string& argument : arguments) words << qt(argument);
  QProcess process;
  process.start(program, words);
  process.waitForFinished(-1);
  return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1,
          process.readAllStandardOutput().toStdString(), process.readAllStandardError().toStdString()};
}

}  // namespace flopcast::gui
