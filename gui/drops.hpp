#pragma once
#include <functional>

#include "gui/qt_text.hpp"

class QWidget;

namespace flopcast::gui {

// Has the window take local files that are dropped on it, one by one, with any scenario first.
void accept_dropped_files(QWidget* window, std::function<void(const QString& path)> take);

// By its words, so that one with a mistake in it is still opened, and is told of.
bool looks_like_scenario(const QString& path);

}  // namespace flopcast::gui
