#include <QBoxLayout>
#include <QFileInfo>
#include <QLineEdit>
#include <QPushButton>

#include "engine/io/files/text_file.hpp"
#include "engine/io/scenario/variation_reader.hpp"
#include "engine/io/writers/answer_writer.hpp"
#include "gui/pages/variation_list.hpp"
#include "gui/tools/tools.hpp"

namespace flopcast::gui {
namespace {

// By the name's ending.
void save_swept_rows(const QString& path, const Outcome& rows) {
  const QString suffix = QFileInfo(path).suffix().toLower();
  if (suffix == "xlsx") return write_workbook(path.toStdString(), rows);
  write_file(path.toStdString(), written(rows.answer, suffix == "json" ? Format::json : Format::csv));
}

// `sweep --output`: a grid of any size, saved as it goes.
class SweepView : public ToolView {
 public:
  explicit SweepView(const Workbench& bench)
      : ToolView("Sweeping", bench, true), variations_(new VariationList(bench.form)), columns_(new QLineEdit) {
    add_button("Sweep to a file...", [this] { sweep(); });
    row_->insertWidget(0, variations_->make_button());
    columns_->setObjectName("further columns");
    columns_->setPlaceholderText("Further columns, such as step.breakdown_s.bubble");
    columns_->setToolTip("Figures by their keys in the results' JSON, with commas between.");
    row_->insertWidget(row_->count() - 1, columns_, 1);
    controls_->addWidget(variations_);
  }

  // A long sweep goes on, for the scenario as it was.
  void scenario_changed() override {
    if (busy() || outcome()) tell("The scenario has changed since this sweep began.");
  }

 private:
  void refresh() override {
    offer(
        "Vary one setting or more, and every combination becomes a row of a CSV, JSON or Excel file. A stopped sweep "
        "goes on when it is sent to the same file.");
  }

  void sweep() {
    SweepRequest request{.library = bench_.library, .document = bench_.scenario()};
    const bool understood = bench_.dialogs.attempt([&] {
      std::ranges::transform(variations_->variations(), std::back_inserter(request.variations), parse_variation);
    });
    if (!understood) return;
    if (request.variations.empty())
      return bench_.dialogs.failure("Vary a setting first, and give it the values to try.");
    for (const QString& column : columns_->text().remove(' ').split(',', Qt::SkipEmptyParts))
      request.columns.push_back(column.toStdString());
    const QString path = bench_.dialogs.file_to_save("Save the sweep", "Rows (*.csv *.json *.xlsx)", "sweep.csv");
    if (path.isEmpty()) return;
    path_ = path;
    request.journal = path_.toStdString() + ".partial";
    request.save = [path](const Outcome& rows) { save_swept_rows(path, rows); };
    ask([request] { return request; });
  }

  void answered(const Outcome& rows) override {
    tell(rows.interrupted ? "Stopped. The rows so far are kept: sweep to " + path_ + " again to go on."
                          : "Wrote " + path_);
  }

  VariationList* variations_;
  QLineEdit* columns_;
  QString path_;
};

}  // namespace

ToolView* make_sweep_view(const Workbench& bench) { return new SweepView(bench); }

}  // namespace flopcast::gui
