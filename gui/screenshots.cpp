#include "gui/screenshots.hpp"

#include <QCoreApplication>
#include <QPushButton>
#include <QThread>
#include <filesystem>

#include "engine/io/files/text_file.hpp"
#include "gui/pages/painting.hpp"

namespace flopcast::gui {

void wait_while(const std::function<bool()>& condition) {
  // WaitForMoreEvents can block after handling the very event that was awaited.
  for (QCoreApplication::processEvents(); condition(); QCoreApplication::processEvents()) QThread::msleep(1);
}

void settle(MainWindow& window) {
  wait_while([&window] { return window.busy(); });
  // Each level of nested layouts takes a round of events.
  for (int round = 0; round < 5; ++round) {
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    QCoreApplication::processEvents();
  }
}

void save_screenshots(MainWindow& window, const QString& folder) {
  std::filesystem::create_directories(folder.toStdString());
  const auto save = [&](const QString& title) {
    settle(window);
    write_file((folder + "/" + title.toLower().replace(' ', '-') + ".png").toStdString(),
               png_bytes(window.grab().toImage()));
  };
  settle(window);
  Workspace& workspace = window.workspace();
  const bool has_limits = window.draft().document().merged().find("plan") != nullptr;
  for (const QString& title : workspace.isVisible() ? workspace.page_titles() : QStringList()) {
    workspace.show_page(title);
    if (title == "Compare") workspace.findChild<QPushButton*>("InfiniBand against RoCE")->click();
    if (title == "Plan" && has_limits) workspace.findChild<QPushButton*>("find designs")->click();
    save(title);
  }
  window.show_gallery();
  save("Gallery");
}

}  // namespace flopcast::gui
