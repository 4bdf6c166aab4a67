#include "gui/dialogs.hpp"

#include <QApplication>
#include <QFileDialog>
#include <QMessageBox>

namespace flopcast::gui {
namespace {

QString file_to_open(const QString& title, const QString& filter) {
  return QFileDialog::getOpenFileName(QApplication::activeWindow(), title, {}, filter + ";;All files (*)");
}

QString file_to_save(const QString& title, const QString& filter, const QString& name) {
  QFileDialog dialog(QApplication::activeWindow(), title, name, filter);
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setDefaultSuffix(QFileInfo(name).suffix());
  return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().value(0) : QString();
}

QString folder_to_fill(const QString& title) {
  return QFileDialog::getExistingDirectory(QApplication::activeWindow(), title);
}

Unsaved unsaved_work() {
  const auto choice =
      QMessageBox::question(QApplication::activeWindow(), "Flopcast", "Save the changes to this scenario?",
                            QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
  if (choice == QMessageBox::Save) return Unsaved::save;
  return choice == QMessageBox::Discard ? Unsaved::discard : Unsaved::cancel;
}

void failure(const QString& message) {
  QMessageBox::warning(QApplication::activeWindow(), "Flopcast", literal(message.toStdString()));
}

bool confirm(const QString& question) {
  return QMessageBox::question(QApplication::activeWindow(), "Flopcast", literal(question.toStdString()),
                               QMessageBox::Yes | QMessageBox::Cancel, QMessageBox::Cancel) == QMessageBox::Yes;
}

}  // namespace

bool Dialogs::attempt(const std::function<void()>& action) const {
  try {
    action();
    return true;
  } catch (const std::exception& error) {
    failure(error.what());
    return false;
  }
}

Dialogs standard_dialogs() { return {file_to_open, file_to_save, unsaved_work, failure, confirm, folder_to_fill}; }

}  // namespace flopcast::gui
