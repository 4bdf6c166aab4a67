#pragma once
#include "gui/draft.hpp"
#include "gui/workspace.hpp"

namespace flopcast::gui {

enum class Export { report, pdf, workbook, json, csv };

// Writes what the workspace shows to a file, off the UI thread: the study on show, or else the draft's simulation.
class Exporter {
 public:
  Exporter(const Draft& draft, const Workspace& workspace, const Dialogs& dialogs);

  std::function<void(const QString& path)> on_written;

  void ask_and_write(Export kind);
  // These are of the draft, whatever is on show.
  void ask_and_write(FabricFile file);
  void ask_and_write_timeline();
  Worker& worker() { return worker_; }

 private:
  using Write = std::function<void(const std::string& path, Context&)>;
  void ask_where(const QString& type, const QString& ending, const Write& write);

  const Draft& draft_;
  const Workspace& workspace_;
  const Dialogs& dialogs_;
  Worker worker_;
};

}  // namespace flopcast::gui
