#include "gui/exporter.hpp"

#include <QFileInfo>
#include <array>

#include "engine/io/files/text_file.hpp"
#include "engine/io/writers/answer_writer.hpp"

namespace flopcast::gui {
namespace {

struct FileType {
  const char *name, *suffix;
};
// In the order of Export.
constexpr std::array<FileType, 4> file_types{
    {{"Report", "html"}, {"Workbook", "xlsx"}, {"JSON", "json"}, {"CSV", "csv"}}};

void write_outcome(const std::string& path, Export kind, const Outcome& outcome) {
  if (kind == Export::workbook) return write_workbook(path, outcome);
  if (kind == Export::report) return write_file(path, html_report(outcome));
  write_file(path, written(outcome.answer, kind == Export::json ? Format::json : Format::csv));
}

}  // namespace

Exporter::Exporter(const Draft& draft, const Workspace& workspace, const Dialogs& dialogs)
    : draft_(draft), workspace_(workspace), dialogs_(dialogs) {
  worker_.on_failure = [this](const std::vector<Problem>& problems) {
    dialogs_.failure("Nothing was exported.\n" + problems_text(problems));
  };
}

void Exporter::ask_and_write(Export kind) {
  if (worker_.busy()) return dialogs_.failure("Another export is still being written. Wait for it, or stop it.");
  if (workspace_.awaits_study())
    return dialogs_.failure("This page has no answer to export yet. Wait for it, or turn to another page.");
  const auto& [name, suffix] = file_types.at(index_of(kind));
  const QString stem = draft_.file().empty() ? "flopcast" : QFileInfo(qt(draft_.file())).completeBaseName();
  const QString path =
      dialogs_.file_to_save("Export", QString("%1 (*.%2)").arg(name, suffix), stem + "-results." + suffix);
  if (path.isEmpty()) return;

  const Outcome* shown = workspace_.study_outcome();
  const Options options{.depth = kind == Export::report ? Depth::charts : Depth::report};
  worker_.start([this, kind, path, study = shown != nullptr ? std::optional(*shown) : std::nullopt,
                 simulation = study_of<SimulateRequest>(draft_.document(), workspace_.library(), options)](
                    Context& context, const Worker::Deliver& deliver) {
    write_outcome(path.toStdString(), kind, study ? *study : run(simulation(), context));
    deliver([this, path] { on_written(path); });
  });
}

}  // namespace flopcast::gui
