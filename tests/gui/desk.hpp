#pragma once
#include <QApplication>

#include "gui/main_window.hpp"
#include "tests/support/files.hpp"

namespace flopcast::gui {

// A user at the real window, off screen, with a folder of their own. Each action waits for its results.
class Desk {
 public:
  Desk();

  ScratchFolder folder;
  // What the user will answer, and what they have been told.
  std::string path_to_give;
  Unsaved about_unsaved_work = Unsaved::cancel;
  bool confirms = false;
  QStringList failures, questions;

  MainWindow& window() { return *window_; }
  // The one on show, or null. "Card/name" looks only inside the widget named Card.
  QWidget* find(const QString& name) const;

  void open(const std::string& path);
  void choose(const QString& menu_item, const std::string& path = "");
  void click(const QString& button);
  void begin_typing(const QString& box, const QString& text);
  void type(const QString& box, const QString& text);
  void pick(const QString& list, const QString& item);
  // Ticks or unticks the item with that name.
  void tick(const QString& list, const QString& item);
  // Follows labels through a button's menu and its submenus.
  void follow(const QString& button, const QStringList& labels);
  void show_page(const QString& title);

  // Of the label or box with that name.
  std::string text(const QString& name) const;
  // Of every label on show.
  std::string all_text() const;

 private:
  QWidget* require(const QString& name) const;

  std::unique_ptr<QApplication> application_;
  std::unique_ptr<MainWindow> window_;
};

struct ProgramRun {
  int status = 0;
  std::string output, errors;
};
ProgramRun run_program(const QString& program, const std::vector<std::string>& arguments);

}  // namespace flopcast::gui
