#pragma once
#include <QStringList>

#include "gui/theme.hpp"

// What is remembered between runs.
namespace flopcast::gui {

QStringList recent_files();  // the latest first
void remember_file(const QString& path);

// Until the user chooses, that of the desktop.
Theme preferred_theme();
void remember_theme(Theme theme);

}  // namespace flopcast::gui
