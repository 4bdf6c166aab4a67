#include <QComboBox>
#include <QCompleter>
#include <QFileInfo>
#include <QGridLayout>
#include <QLineEdit>

#include "engine/io/files/text_file.hpp"
#include "engine/io/scenario/variation_reader.hpp"
#include "engine/io/writers/answer_writer.hpp"
#include "gui/tools/tools.hpp"

namespace flopcast::gui {
namespace {

void collect_set_keys(const Value& section, const QString& prefix, QStringList& keys) {
  for (const auto& [key, value] : section.members()) {
    if (value.is(Value::Type::object)) {
      collect_set_keys(value, prefix + qt(key) + ".", keys);
    } else {
      keys << prefix + qt(key);
    }
  }
}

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
      : ToolView("Sweeping", bench, true), grid_(new QGridLayout), columns_(new QLineEdit) {
    add_button("Sweep to a file...", [this] { sweep(); });
    add_button("Vary another setting", [this] { add_axis(); });
    columns_->setObjectName("further columns");
    columns_->setPlaceholderText("Further columns, such as step.breakdown_s.bubble");
    columns_->setToolTip("Figures by their keys in the results' JSON, with commas between.");
    row_->insertWidget(row_->count() - 1, columns_, 1);
    grid_->setColumnStretch(1, 1);
    controls_->insertLayout(0, grid_);
    add_axis();
  }

  // A long sweep goes on, for the scenario as it was.
  void scenario_changed() override {
    if (busy() || outcome()) tell("The scenario has changed since this sweep began.");
  }

 private:
  struct SweptSetting {
    QComboBox* key;
    QLineEdit* values;
  };

  void refresh() override {
    offer(
        "Give each setting its values, and every combination becomes a row of a CSV, JSON or Excel file. A sweep that "
        "is "
        "stopped goes on from there when it is sent to the same file.");
  }

  void add_axis() {
    QStringList keys{"cluster.gpus",
                     "cluster.gpu",
                     "cluster.fabric.transport",
                     "cluster.fabric.oversubscription",
                     "cluster.power_cap_w",
                     "demand.utilization",
                     "finance.years"};
    collect_set_keys(bench_.scenario().merged(), "", keys);
    keys.removeDuplicates();
    const auto row = static_cast<int>(axes_.size());
    const auto [key, values] = axes_.emplace_back(SweptSetting{new QComboBox, new QLineEdit});
    key->setObjectName(QString("swept key %1").arg(row + 1));
    key->setEditable(true);
    key->setMinimumContentsLength(28);
    key->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    fill(key, keys);
    key->setCurrentIndex(row % key->count());
    key->completer()->setCompletionMode(QCompleter::PopupCompletion);
    key->completer()->setFilterMode(Qt::MatchContains);
    values->setObjectName(QString("swept values %1").arg(row + 1));
    values->setPlaceholderText("Values, with commas between");
    grid_->addWidget(key, row, 0);
    grid_->addWidget(values, row, 1);
  }

  void sweep() {
    SweepRequest request{.library = bench_.library, .document = bench_.scenario()};
    const bool understood = bench_.dialogs.attempt([&] {
      for (const auto& [key, values] : axes_) {
        if (!values->text().trimmed().isEmpty())
          request.variations.push_back(
              parse_variation((key->currentText().trimmed() + "=" + values->text()).toStdString()));
      }
    });
    if (!understood) return;
    if (request.variations.empty())
      return bench_.dialogs.failure("Give a setting the values to try, such as 256, 512.");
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

  QGridLayout* grid_;
  QLineEdit* columns_;
  std::vector<SweptSetting> axes_;
  QString path_;
};

}  // namespace

ToolView* make_sweep_view(const Workbench& bench) { return new SweepView(bench); }

}  // namespace flopcast::gui
