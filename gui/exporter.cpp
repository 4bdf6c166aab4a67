#include "gui/exporter.hpp"

#include <QFileInfo>
#include <array>

#include "engine/io/files/text_file.hpp"
#include "engine/io/writers/answer_writer.hpp"
#include "gui/pdf/pdf_report.hpp"
#include "models/scenario/resolved.hpp"

namespace flopcast::gui {
namespace {

struct FileType {
  const char *name, *ending;
};
// In the order of Export, and of FabricFile.
constexpr std::array<FileType, 5> file_types{{{"Report", "results.html"},
                                              {"PDF", "results.pdf"},
                                              {"Workbook", "results.xlsx"},
                                              {"JSON", "results.json"},
                                              {"CSV", "results.csv"}}};
constexpr std::array<FileType, 4> fabric_file_types{{{"Slurm topology", "topology.conf"},
                                                     {"Cable list", "cables.csv"},
                                                     {"GraphML", "fabric.graphml"},
                                                     {"Graphviz", "fabric.dot"}}};

void write_outcome(const std::string& path, Export kind, const Outcome& outcome, const Context& context) {
  if (kind == Export::workbook) return write_workbook(path, outcome);
  if (kind == Export::report) return write_file(path, html_report(outcome));
  if (kind == Export::pdf) return write_file(path, pdf_report(outcome, context));
  write_file(path, written(outcome.answer, kind == Export::json ? Format::json : Format::csv));
}

}  // namespace

Exporter::Exporter(const Draft& draft, const Workspace& workspace, const Dialogs& dialogs)
    : draft_(draft), workspace_(workspace), dialogs_(dialogs) {
  worker_.on_failure = [this](const std::vector<Problem>& problems) {
    dialogs_.failure("Nothing was exported.\n" + problems_text(problems));
  };
}

void Exporter::ask_where(const QString& type, const QString& ending, const Write& write) {
  if (worker_.busy()) return dialogs_.failure("Another export is still being written. Wait for it, or stop it.");
  const QString stem = draft_.file().empty() ? "flopcast" : QFileInfo(qt(draft_.file())).completeBaseName();
  const QString path =
      dialogs_.file_to_save("Export", QString("%1 (*.%2)").arg(type, QFileInfo(ending).suffix()), stem + "-" + ending);
  if (path.isEmpty()) return;
  worker_.start([this, path, write](Context& context, const Worker::Deliver& deliver) {
    write(path.toStdString(), context);
    deliver([this, path] { on_written(path); });
  });
}

void Exporter::ask_and_write(Export kind) {
  if (workspace_.awaits_study())
    return dialogs_.failure("This page has no answer to export yet. Wait for it, or turn to another page.");
  const Outcome* shown = workspace_.study_outcome();
  if (kind == Export::report && shown != nullptr && !shown->scenario)
    return dialogs_.failure("This page is about no scenario, and has no HTML report. Export it as PDF, JSON or CSV.");
  const Options options{.depth = kind == Export::report || kind == Export::pdf ? Depth::charts : Depth::report};
  const auto& [name, ending] = file_types.at(index_of(kind));
  ask_where(name, ending,
            [kind, study = shown != nullptr ? std::optional(*shown) : std::nullopt,
             simulation = study_of<SimulateRequest>(draft_.document(), workspace_.library(), options)](
                const std::string& path, Context& context) {
              write_outcome(path, kind, study ? *study : run(simulation(), context), context);
            });
}

void Exporter::ask_and_write(FabricFile file) {
  const auto& [name, ending] = fabric_file_types.at(index_of(file));
  ask_where(name, ending,
            [file, fabric = study_of<FabricRequest>(draft_.document(), workspace_.library(), std::vector{file})](
                const std::string& path, Context& context) {
              write_file(path, run(fabric(), context).fabric_files.at(file));
            });
}

void Exporter::ask_and_write_timeline() {
  // Of the studies, only an exact simulation has a report.
  const Outcome* shown = workspace_.study_outcome();
  const Options options{.depth = Depth::charts, .exact = shown != nullptr && shown->report};
  ask_where("Chrome trace", "timeline.json",
            [options, document = draft_.document(), library = workspace_.library()](const std::string& path,
                                                                                    Context& context) {
              const SharedScenario scenario = checked_scenario(document, *library);
              if (!scenario->scenario.trains())
                throw InputError("", "The scenario trains no model, so there is no step to draw.");
              write_file(path, timeline_of(run(SimulateRequest{scenario, options}, context)));
            });
}

}  // namespace flopcast::gui
