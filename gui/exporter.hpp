#pragma once
#include "gui/draft.hpp"
#include "gui/workspace.hpp"

namespace flopcast::gui {

enum class Export { report, workbook, json, csv };

// Writes what the workspace shows to a file, off the UI thread: the study on show, or else the draft's simulation.
class Exporter {
 public:
  Exporter(const Draft& draft, const Workspace& workspace, const Dialogs& dialogs);

  std::function<void(const QString& path)> on_written;

  void ask_and_write(Export kind);
  Worker& worker() { return worker_; }

 private:
  const Draft& draft_;
  const Workspace& workspace_;
  const Dialogs& dialogs_;
  Worker worker_;
};

}  // namespace flopcast::gui
