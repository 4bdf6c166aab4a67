#pragma once
#include <functional>

#include "gui/qt_text.hpp"

class QWidget;

namespace flopcast::gui {

enum class Unsaved { save, discard, cancel };

// Everything that stops to ask or tell the user, so that tests can answer instead. A cancelled path is empty.
struct Dialogs {
  std::function<QString(const QString& title, const QString& filter)> file_to_open;
  std::function<QString(const QString& title, const QString& filter, const QString& name)> file_to_save;
  std::function<Unsaved()> unsaved_work;
  std::function<void(const QString& message)> failure;
  std::function<bool(const QString& question)> confirm;
  std::function<QString(const QString& title)> folder_to_fill;

  // Tells the user if the action throws, and returns whether it ran through.
  bool attempt(const std::function<void()>& action) const;
};

Dialogs standard_dialogs();

}  // namespace flopcast::gui
