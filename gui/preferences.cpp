#include "gui/preferences.hpp"

#include <QFileInfo>
#include <QSettings>

namespace flopcast::gui {
namespace {

QSettings stored() { return {QSettings::IniFormat, QSettings::UserScope, "flopcast", "flopcast-gui"}; }

}  // namespace

QStringList recent_files() { return stored().value("recent_files").toStringList(); }

void remember_file(const QString& path) {
  constexpr int most_files = 8;
  QStringList files = recent_files();
  files.prepend(QFileInfo(path).absoluteFilePath());
  files.removeDuplicates();
  stored().setValue("recent_files", QStringList(files.mid(0, most_files)));
}

Theme preferred_theme() {
  return stored().value("dark", current_theme() == Theme::dark).toBool() ? Theme::dark : Theme::light;
}

void remember_theme(Theme theme) { stored().setValue("dark", theme == Theme::dark); }

}  // namespace flopcast::gui
